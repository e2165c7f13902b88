#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

// Reads what a table says in words about the decimals of a number. Prose is passed in lower case.
namespace fixedwidth::importing {

// Banks write 9(11)V9(2) as (11)V99, N(11)V99, 9(11)V2 or 9(11)V(2). This gives the standard form.
std::string with_standard_pictures(std::string text);

// The implied decimals that the words leave no doubt about, in a field of that length.
std::optional<int64_t> stated_decimals(const std::string& prose, int64_t length);

// The number in "2 decimals", which could as well describe a written point.
std::optional<int64_t> mentioned_decimals(const std::string& prose);

// The same number, but only if the words are a remark of their own and no part of a sentence.
std::optional<int64_t> remarked_decimals(const std::string& prose);

bool says_point_is_implied(const std::string& prose);

// Whether the words are about a code, such as a diagnosis, whose point is left out but which is no number.
bool speaks_of_codes(const std::string& prose);

// Each count of implied decimals that a document states outside the lines of its fields, with the first line
// that does.
std::map<int64_t, size_t> find_stated_scales(std::string_view source, const std::set<size_t>& field_lines);

// Whether a field of this name holds the scale of others.
bool names_a_scale(const std::string& name);

}  // namespace fixedwidth::importing
