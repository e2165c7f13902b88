#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fixedwidth::importing {

// A COBOL word, picture or literal in lower case, or "." for the end of an entry.
struct Word {
  std::string text;
  size_t line;
};

enum class Margin { None, Column72 };

// The copybook's words, without comments and sequence numbers and with continued lines joined.
std::vector<Word> read_words(std::string_view source, Margin margin);

}  // namespace fixedwidth::importing
