#pragma once

// What the tests of the core share.

#include <gtest/gtest.h>

#include <random>

#include "../support/transcript.h"
#include "common/text.h"

namespace fixedwidth::support {

using std::string_literals::operator""s;

// The text of the transcript, or the error in the spec. `keys` lacks its braces, and has ' for ".
inline std::string read(std::string keys, std::string_view bytes, const std::string& name = {}) {
  std::ranges::replace(keys, '\'', '"');
  try {
    const std::string spec = "{" + keys + "}";
    const Transcript tuples = BoundSpec(spec).read({{bytes, name}});
    EXPECT_EQ(difference(tuples, BoundSpec(spec, false).read({{bytes, name}}, in_pieces(1, 1))), "") << spec;
    return tuples.text();
  } catch (const Error& error) {
    return error.code + " " + error.message + " / " + error.hint;
  }
}

inline testing::AssertionResult holds(const std::string& text, std::string_view words) {
  return text.find(words) != std::string::npos ? testing::AssertionSuccess()
                                               : testing::AssertionFailure() << text;
}

// The same numbers with every standard library.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  size_t below(size_t count) { return engine_() % count; }

  std::string digits(size_t count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('0' + below(10));
    return text;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace fixedwidth::support
