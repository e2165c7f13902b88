#include "import/yaml.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>

#include "import/source.h"

namespace fixedwidth::importing {

class Yaml::Builder : public YAML::EventHandler {
 public:
  std::shared_ptr<Node> root = std::make_shared<Node>(Node{Kind::Mapping});

  void OnDocumentStart(const YAML::Mark& mark) override {
    // The parser makes no progress on some stray punctuation, and would yield empty documents for ever.
    if (mark.pos == document_start_) invalid(line_of(mark), "invalid YAML");
    document_start_ = mark.pos;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(Node{Kind::Null, line_of(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                const std::string& text) override {
    add(Node{.kind = Kind::Scalar, .line = line_of(mark), .text = text, .weight = text.size() + 1}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) invalid(line_of(mark), "YAML alias refers to a value that holds it");
    aliased_ += found->second->weight;
    if (aliased_ > limits::kYamlBytes)
      too_large(line_of(mark),
                concat("YAML aliases add more than the limit of ", limits::kYamlBytes >> 20, " MB"));
    check_depth(found->second->depth, mark);
    attach(found->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Kind::List, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Kind::Mapping, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  static size_t line_of(const YAML::Mark& mark) { return mark.line + 1; }

 private:
  using Shared = std::shared_ptr<const Node>;

  void check_depth(size_t added, const YAML::Mark& mark) const {
    if (open_.size() + added <= limits::kLayoutDepth) return;
    too_large(line_of(mark), concat("YAML nests deeper than the limit of ", limits::kLayoutDepth));
  }

  void open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    check_depth(1, mark);
    open_.emplace_back(Node{kind, line_of(mark)}, anchor);
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (node.kind == Kind::Mapping) pair_up(node);
    add(std::move(node), anchor);
  }

  // Until a mapping ends, its keys and values alternate in `items`.
  static void pair_up(Node& mapping) {
    const std::vector<Shared> items = std::move(mapping.items);
    mapping.items.clear();
    std::vector<Shared> merged;
    for (size_t i = 0; i + 1 < items.size(); i += 2) {
      const Shared& value = items[i + 1];
      if (items[i]->kind != Kind::Scalar) invalid(items[i]->line, "YAML key must be text");
      if (items[i]->text != "<<") {
        set(mapping, items[i]->text, value);
      } else if (value->kind == Kind::List) {
        merged.insert(merged.end(), value->items.begin(), value->items.end());
      } else {
        merged.push_back(value);
      }
    }
    for (const Shared& other : merged) {
      Yaml(other, "<<").expect(Kind::Mapping, "a mapping");
      mapping.members.insert(other->members.begin(), other->members.end());
    }
  }

  static void set(Node& mapping, const std::string& key, const Shared& value) {
    const auto [entry, added] = mapping.members.try_emplace(lower(key), key, value);
    const bool same = value->kind == Kind::Scalar && entry->second.second->text == value->text;
    if (!added && !same) invalid(value->line, "key " + quote(key) + " appears twice");
  }

  void add(Node node, YAML::anchor_t anchor) {
    node.anchored = anchor != YAML::NullAnchor;
    const Shared shared = std::make_shared<Node>(std::move(node));
    if (shared->anchored) anchors_[anchor] = shared;
    attach(shared);
  }

  void attach(const Shared& node) {
    if (open_.empty()) {
      Yaml(node, "the layout").expect(Kind::Mapping, "a YAML mapping");
      for (const auto& [folded, member] : node->members) set(*root, member.first, member.second);
    } else {
      Node& parent = open_.back().first;
      parent.weight += node->weight;
      parent.depth = std::max(parent.depth, node->depth + 1);
      parent.items.push_back(node);
    }
  }

  std::vector<std::pair<Node, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, Shared> anchors_;
  size_t aliased_ = 0;
  int document_start_ = -1;
};

Yaml Yaml::parse(std::string_view text) {
  std::istringstream input{std::string(text)};
  Builder builder;
  try {
    YAML::Parser parser(input);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const bool odd_blanks =
        text.find('\t') != std::string_view::npos || text.find("\u00A0") != std::string_view::npos;
    invalid(Builder::line_of(error.mark), "invalid YAML: " + printable(error.msg),
            odd_blanks ? "The layout holds tabs or no-break spaces, where YAML may need plain spaces." : "");
  }
  return {builder.root, "the layout"};
}

void Yaml::expect(Kind kind, const char* what) const {
  if (node_->kind != kind && node_->kind != Kind::Null) invalid(line(), concat(key_, " must be ", what));
}

Yaml Yaml::operator[](std::string_view key) const {
  expect(Kind::Mapping, "a mapping");
  const auto found = node_->members.find(lower(key));
  return {
      found == node_->members.end() ? std::make_shared<Node>(Node{Kind::Null, line()}) : found->second.second,
      quote(key)};
}

bool Yaml::has(std::string_view key) const { return node_->members.contains(lower(key)); }

std::vector<Yaml> Yaml::items() const {
  expect(Kind::List, "a list");
  std::vector<Yaml> items;
  for (const auto& item : node_->items) items.push_back({item, "each of " + key_});
  return items;
}

Yaml::operator bool() const {
  return !node_->text.empty() || !node_->items.empty() || !node_->members.empty();
}

std::string Yaml::text(std::string_view otherwise) const {
  expect(Kind::Scalar, "a single value");
  return *this ? node_->text : std::string(otherwise);
}

std::string Yaml::required_text() const {
  if (!*this) invalid(line(), key_ + " is missing");
  return text();
}

int64_t Yaml::number(int64_t least) const { return whole_number(required_text(), line(), key_, least); }

bool Yaml::flag() const {
  const std::string word = choice({"true", "false", "yes", "no", "on", "off"});
  return word == "true" || word == "yes" || word == "on";
}

std::string Yaml::choice(std::initializer_list<std::string_view> choices) const {
  std::string word = lower(text());
  if (word.empty() || std::find(choices.begin(), choices.end(), word) != choices.end()) return word;
  untranslatable(line(), key_ + " with the value " + quote(text()),
                 "The values known here are " + join(choices, ", ") + ".");
}

void Yaml::allow_only(std::initializer_list<std::string_view> keys) const {
  expect(Kind::Mapping, "a mapping");
  for (const auto& [folded, member] : node_->members) {
    const auto& [key, value] = member;
    const bool known = std::any_of(keys.begin(), keys.end(), [name = std::string_view(key)](auto each) {
      return equal_ignoring_case(each, name);
    });
    // Anchored mappings need some key to stand under, and are read where they are used.
    const bool is_template = value->anchored && value->kind == Kind::Mapping;
    if (!known && !is_template && Yaml(value, key)) {
      untranslatable(value->line, "the key " + quote(key),
                     "Remove it from the layout, or correct it. " + suggest(key, keys));
    }
  }
}

}  // namespace fixedwidth::importing
