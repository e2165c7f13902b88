#pragma once

#include <cstdint>
#include <optional>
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

// The first line, from 1, that gives implied decimals to a whole class of fields, or 0.
size_t find_general_scale(std::string_view source);

// Whether a field of this name holds the scale of others.
bool names_a_scale(const std::string& name);

}  // namespace fixedwidth::importing
