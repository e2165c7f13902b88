#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace fixedwidth::importing {

// A YAML value, read within limits on nesting and on what aliases add. Keys ignore case. A missing key
// gives an empty value, and each accessor raises an error with the line when the value is of another kind.
class Yaml {
 public:
  // The top-level keys of all the text's documents, so that files may be joined.
  static Yaml parse(std::string_view text);

  Yaml operator[](std::string_view key) const;
  bool has(std::string_view key) const;
  std::vector<Yaml> items() const;
  // Whether there is anything here: not null, "", [] or {}.
  explicit operator bool() const;

  // Scalars are as written, so that 01 stays 01.
  std::string text(std::string_view otherwise = {}) const;
  std::string required_text() const;
  int64_t number(int64_t least) const;
  bool flag() const;
  // The scalar in lower case, which must be one of the choices. Empty when there is none.
  std::string choice(std::initializer_list<std::string_view> choices) const;

  // Refuses any other key that holds something.
  void allow_only(std::initializer_list<std::string_view> keys) const;

  size_t line() const { return node_->line; }

 private:
  class Builder;
  enum class Kind { Null, Scalar, List, Mapping };
  struct Node {
    Kind kind = Kind::Null;
    size_t line = 1;
    std::string text{};
    std::vector<std::shared_ptr<const Node>> items{};
    std::map<std::string, std::pair<std::string, std::shared_ptr<const Node>>> members{};  // by folded key
    size_t weight = 1;  // about the bytes it would take with its aliases written out
    size_t depth = 0;   // of the lists and mappings in it, aliases included
    bool anchored = false;
  };

  Yaml(std::shared_ptr<const Node> node, std::string_view key) : node_(std::move(node)), key_(key) {}
  void expect(Kind kind, const char* what) const;

  std::shared_ptr<const Node> node_;
  std::string key_;
};

}  // namespace fixedwidth::importing
