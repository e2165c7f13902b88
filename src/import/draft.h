#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// A spec as plain structs, for the importers that need no JSON of their own.
namespace fixedwidth::importing {

// Keys of the spec, by their names in the manual.
using DraftKeys = std::map<std::string, std::variant<bool, int64_t, std::string, std::vector<std::string>>>;

struct DraftTest {
  std::string field{};  // empty for a test of the raw text at `start`
  int64_t start = 0;
  int64_t length = 0;
  std::vector<std::string> values{};
  std::vector<DraftTest> negated{};  // if there are any, the test holds unless all of these do
};

struct DraftColumn {
  size_t source_line = 0;
  std::string name{};  // empty for filler
  int64_t start = 0;
  int64_t length = 0;  // 0 for a column with no position
  std::string type{};
  std::string description{};
  DraftKeys keys{};
  std::vector<DraftTest> when{};

  int64_t end() const { return start + length; }
  bool is_text() const { return type == "text"; }

  // A written point wins over implied decimals, so the type has no fixed scale.
  void set_number(int64_t decimals = 0) {
    type = "numeric";
    if (decimals != 0) keys["decimals"] = decimals;
  }

  // It takes whatever is left of the record.
  void run_to_end() {
    keys["start"] = start;
    keys["length"] = "rest";
    length = 0;
  }

  // The spec derives the type from the format.
  void set_date(std::string format) {
    type.clear();
    keys["format"] = std::move(format);
  }
};

struct DraftRecord {
  std::string name{};
  std::vector<DraftTest> when{};
  std::vector<DraftColumn> columns{};
  DraftKeys keys{};
};

struct Draft {
  DraftKeys keys{};
  std::vector<DraftRecord> records{};  // a single one with no name stands for the whole file
};

class Overrides;

// What an importer may ask of the overrides.
class Answers {
 public:
  explicit Answers(Overrides& overrides) : overrides_(overrides) {}

  bool has(const char* key) const;
  // Empty unless the key holds a string.
  std::string text(const char* key) const;
  bool column_has(const std::string& name, const char* key) const;
  // For the whole file, or for that column.
  bool gives_first_year(const std::string& name) const {
    return has("first_year") || column_has(name, "first_year");
  }

  // These remove their keys from the overrides.

  std::optional<int64_t> take_origin();
  // The index of the layout that "table" picks, of those that begin at these lines.
  size_t take_table(const std::vector<size_t>& lines);
  // From a heading to its meaning, which is empty for null.
  std::map<std::string, std::string> take_headings();
  // Whether to pass over the statements that change values after they are read.
  bool take_skip_transformations();

 private:
  Overrides& overrides_;
};

template <typename Layout>
std::vector<size_t> lines_of(const std::vector<Layout>& layouts) {
  std::vector<size_t> lines;
  lines.reserve(layouts.size());
  for (const Layout& layout : layouts) lines.push_back(layout.line);
  return lines;
}

}  // namespace fixedwidth::importing
