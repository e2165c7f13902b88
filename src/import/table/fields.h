#pragma once

#include <optional>
#include <string>
#include <vector>

#include "import/source.h"
#include "import/table/headings.h"

namespace fixedwidth::importing {

// How far a row's own numbers vouch for the place of its field.
enum class Certainty {
  Doubtful,  // they contradict each other, which a filler may get away with
  Stated,
  Confirmed,  // a start, an end and a length agree
};

// A row of a layout table that describes a field.
struct FieldRow {
  size_t line = 0;
  std::string name{};
  std::optional<int64_t> start{};
  std::optional<int64_t> length{};  // of one occurrence
  std::optional<int64_t> decimals{};
  int64_t repeat = 1;
  std::string type{};
  std::vector<std::string> formats{};
  std::string description{};
  std::vector<std::string> notes{};
  std::string continuation{};  // the lines just below the row
  std::string null_marker{};
  std::string record_type{};
  std::string value{};
  std::string example{};
  size_t ellipsis_line = 0;  // of the row of dots just above it
  Certainty certainty = Certainty::Stated;
  bool runs_to_end = false;  // of the record, so that it has no length

  // The position after the field.
  std::optional<int64_t> end() const {
    return start && length ? std::optional(*start + *length * repeat) : std::nullopt;
  }

  // Adds what a later row says about the same field.
  void go_on(std::string_view text, std::string_view other_value);

  // The memory that a copy takes.
  size_t weight() const;
};

inline constexpr const char* kNamesHint =
    R"(Name each field, or map the heading of the names to "name", under "headings" in the overrides.)";

// Whether a field of this name holds no data.
bool is_filler(std::string_view name);

struct FieldTable {
  size_t line = 0;
  std::vector<Role> roles{};
  std::optional<int64_t> origin{};  // if a heading states it
  std::string title{};
  std::vector<FieldRow> fields{};
  std::optional<LayoutError> fault{};  // the first; it matters only if this table is the one wanted

  void note(const LayoutError& error) {
    if (!fault) fault = error;
  }
};

// The tables of a document. Titles, rules, totals, code lists and prose are passed over.
std::vector<FieldTable> find_tables(std::string_view source, const Vocabulary& vocabulary);

}  // namespace fixedwidth::importing
