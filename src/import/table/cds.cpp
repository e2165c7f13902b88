// The "Byte-by-byte Description" in the ReadMe of an astronomical catalogue.

#include <re2/re2.h>

#include "decode/natural_type.h"
#include "import/names.h"
#include "import/readers.h"
#include "import/source.h"
#include "import/table/cds.h"

namespace fixedwidth::importing {
namespace {

// The explanation may begin with * for a note, limits in brackets, and ? with the marker for NULL.
void read_explanation(DraftColumn& column, const std::string& unit) {
  static const RE2 kNull(R"(^\*? *(?:[\[\]][^\[\]]*[\[\]])? *\*?\?(?:=(\S*))?[-+=]* *)");
  static const RE2 kLaterNull(R"(\?=([-+.\d]+(?:[eE][-+]?\d+)?)(?:[\s,;)]|$))");
  constexpr int64_t kMostDashes = 64;
  std::string marker;
  if (RE2::PartialMatch(column.description, kNull, &marker)) RE2::Replace(&column.description, kNull, "");
  if (marker.empty()) RE2::PartialMatch(column.description, kLaterNull, &marker);
  if (marker.size() > 1 && (marker.back() == ',' || marker.back() == ';')) marker.pop_back();
  if (marker.size() > 1 && marker.front() == '"' && marker.back() == '"')
    marker = marker.substr(1, marker.size() - 2);
  std::vector<std::string> markers{marker};
  if (marker.find_first_not_of('-') == std::string::npos) {
    markers.clear();
    for (int64_t n = 1; !marker.empty() && n <= std::min(column.length, kMostDashes); ++n)
      markers.emplace_back(n, '-');
  }
  if (!markers.empty()) column.keys["null_if"] = markers;
  if (unit.find_first_not_of('-') != std::string::npos)
    column.description += concat(column.description.empty() ? "" : " ", "[", unit, "]");
}

class Description {
 public:
  // `first` is the index of the line that follows the section's title.
  Description(const std::vector<std::string_view>& lines, size_t first) {
    static const RE2 kRule(R"(\s*[-=]{10,}\s*)");
    static const RE2 kStartsField(R"( {0,7}\d+(?: *- *\d+\s|\s+\d*[A-Z]\d).*)");
    for (size_t at = first; at < lines.size(); ++at) {
      const std::string line(lines[at]);
      // An explanation that runs on may look like a field, but it stands further right than any bytes do.
      const bool may_be_field = columns_.empty() || line.find_first_not_of(' ') < format_column_;
      if (may_be_field && add_field(line, at + 1)) continue;
      if (RE2::FullMatch(line, kStartsField))
        invalid(at + 1, "expected bytes, a format, a unit and a label, found " + quote(strip(line)));
      if (columns_.empty() || strip(line).empty()) continue;
      const bool is_rule = RE2::FullMatch(line, kRule);
      if ((is_rule || (line.front() != ' ' && line.front() != '\t')) && !goes_on(lines, at + 1)) break;
      if (!is_rule) columns_.back().description.append(" ").append(strip(line));
    }
    if (columns_.empty()) invalid(first, "the description lists no fields");
  }

  std::vector<DraftColumn> take() {
    for (size_t i = 0; i < columns_.size(); ++i) {
      DraftColumn& column = columns_[i];
      column.description = std::string(strip(column.description));
      read_explanation(column, units_[i]);
    }
    return std::move(columns_);
  }

 private:
  static constexpr size_t kUsualFormatColumn = 11;

  static const RE2& field_pattern() {
    static const RE2 kField(
        R"(\s*(\d{1,7})(?: *- *(\d{1,7}))?\s+((\d{0,5})([AIFEDaifed])(\d{1,7})(?:\.\d+)?)\s+(\S+)\s+(\S+)(.*))");
    return kField;
  }

  // Whether the line has a field that follows those so far.
  bool goes_on(const std::vector<std::string_view>& lines, size_t at) const {
    int64_t start = 0;
    return at < lines.size() && RE2::FullMatch(std::string(lines[at]), field_pattern(), &start) &&
           start >= columns_.back().end();
  }

  bool add_field(const std::string& text, size_t line) {
    int64_t start = 0;
    int64_t width = 0;
    std::string end, format, count, letter, unit, label, explanation;
    if (!RE2::FullMatch(text, field_pattern(), &start, &end, &format, &count, &letter, &width, &unit, &label,
                        &explanation))
      return false;
    const int64_t repeat = count.empty() ? 1 : std::stoll(count);
    const int64_t bytes = end.empty() ? 1 : std::stoll(end) - start + 1;
    if (start < 1 || bytes < 1 || bytes != width * repeat)
      invalid(line, concat("the bytes of ", quote(label), " disagree with its format ", format));

    // DE- is the sign of DE, and the label --- marks punctuation.
    const std::string name = plain_name(label);
    DraftColumn column{line, "", start, width};
    if (!name.empty()) column.name = names_.add(label.ends_with('-') ? name + "_sign" : name);
    column.description = explanation;
    // In a catalogue, the decimals of F8.2 are those that it shows. They are never implied.
    const char kind = to_lower(letter.front());
    column.type = kind == 'a' ? "text" : kind == 'i' ? number_type(width, 0) : "numeric";
    // Lines are stored without trailing blanks, and a value may have fewer decimals than its format.
    if (kind != 'a' && kind != 'i') column.keys["align"] = "left";
    if (repeat > 1) column.keys["repeat"] = repeat;
    columns_.push_back(std::move(column));
    units_.push_back(unit);
    format_column_ = std::max(text.find(format), kUsualFormatColumn);
    return true;
  }

  std::vector<DraftColumn> columns_;
  std::vector<std::string> units_;
  DistinctNames names_;
  size_t format_column_ = 0;  // in the line of the latest field
};

}  // namespace

bool has_cds_title(std::string_view text) {
  static const RE2 kTitle(R"((?im)^[ \t]*byte-(?:by|per)-byte description)");
  return RE2::PartialMatch({text.data(), text.size()}, kTitle);
}

Draft read_cds(std::string_view source, Answers& answers) {
  const std::vector<std::string_view> lines = split(source, '\n');
  std::vector<size_t> titles;
  for (size_t at = 0; at < lines.size(); ++at) {
    if (has_cds_title(lines[at])) titles.push_back(at + 1);
  }
  if (titles.empty()) invalid(1, R"(there is no "Byte-by-byte Description")");
  DraftRecord record;
  record.columns = Description(lines, titles[answers.take_table(titles)]).take();
  return {{{"origin", 1}, {"unit", "bytes"}, {"short", "pad"}, {"long", "ignore"}, {"trim", "both"}},
          {std::move(record)}};
}

}  // namespace fixedwidth::importing
