#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fixedwidth {

// A JSON value. Scalars keep their spelling, so 12.50 and a foreign table's option '12.50' are the same.
struct Node {
  enum class Kind { Null, Scalar, List, Object };

  Kind kind = Kind::Null;
  std::string key;  // within its object
  std::string text;
  std::vector<Node> items;

  const Node* find(std::string_view name) const;

  // Adds or replaces a member of an object.
  Node& set(std::string_view name, Node value);

  static Node scalar(std::string_view text) { return {Kind::Scalar, {}, std::string(text), {}}; }
  static Node list() { return {Kind::List, {}, {}, {}}; }
  static Node object() { return {Kind::Object, {}, {}, {}}; }
};

// Refuses JSON past the limits of a spec.
Node parse_document(std::string_view json);

}  // namespace fixedwidth
