#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Splits the rows of a table into cells.
namespace fixedwidth::importing {

using Cells = std::vector<std::string>;

// With accents apart from their letters, and full-width letters and digits as plain ones.
std::string decomposed(std::string_view text);

// With bars and dashes for the lines that a terminal draws around cells.
std::string without_box_lines(std::string_view text);

std::string_view take_line(std::string_view& text);

// Takes one row from the start of `text`. As in CSV, a cell in quotes may hold separators and line ends.
Cells take_separated(std::string_view& text, char separator);

// Words that stand together on a line, and the screen columns that they cover.
struct Phrase {
  std::string text;
  size_t from = 0;
  size_t to = 0;

  void append(const Phrase& next) {
    text.append(" ").append(next.text);
    to = next.to;
  }
};

// A range such as "1 - 9" is one word.
std::vector<Phrase> words_of(std::string_view line);

// Gives each phrase of a line to the heading that it stands under.
Cells align(const std::vector<Phrase>& words, const std::vector<Phrase>& headings);

// The cell itself, or nothing for a rule and for the dash that stands for an empty cell.
std::string_view content(std::string_view cell);

// A whole number as a spreadsheet may write it: 12, 12.0 or 1,200.
std::optional<int64_t> number_in(std::string_view cell);

struct Range {
  int64_t first = 0;
  std::optional<int64_t> last;
};

// "7", "7-9", "7 to 9", "(7:9)" and the like.
std::optional<Range> range_in(std::string_view cell);

struct TypedLength {
  int64_t length = 0;
  std::string type;
};

// A length with a unit or a type, as in "4 bytes" and "12AN".
std::optional<TypedLength> typed_length_in(const std::string& cell);

struct ScaledLength {
  int64_t length = 0;
  int64_t decimals = 0;
};

// A length with decimals, as in "9.2", "9,2" and "9:2".
std::optional<ScaledLength> scaled_length_in(std::string_view cell);

// What the text says that positions count from, as in "Position (1-based)", unless it says both.
std::optional<int64_t> origin_in(std::string_view text);

// Whether the cell starts as a COBOL picture with a count does: X(10), PIC S9(5)V99.
bool is_picture(const std::string& cell);

bool has_number(const Cells& cells);

}  // namespace fixedwidth::importing
