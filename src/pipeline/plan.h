#pragma once

#include <deque>

#include "decode/integer_run.h"
#include "pipeline/binding.h"

namespace fixedwidth {

// One field, read as one type.
struct Reading {
  // Records at least this long hold the whole field at `start`, unless it moves or depends on a test.
  uint32_t direct_from = UINT32_MAX;
  uint32_t start = 0;
  Decoder decoder;
  FieldRef field;
  int parent_field = -1;  // of a field that comes from a parent
  int file_group = 0;
};

// A parent's field, kept for the records after it.
struct ParentField {
  const Reading* reading;
  uint64_t parent_bit;
};

struct PlannedTest {
  const Test* test = nullptr;
  std::vector<uint64_t> words;  // the raw values, where all are ASCII and fit in a word
  Pattern pattern;
  const Reading* reading = nullptr;  // of the record's own field, else it is a parent's
  int parent_field = -1;
  Kind kind = Kind::Text;
  std::vector<OwnedValue> keys;
  std::vector<PlannedTest> negated;
};
using Tests = std::vector<PlannedTest>;

// One value of a row.
struct Column {
  uint32_t quick_from = UINT32_MAX;  // as the reading's `direct_from`, where its decoder has a shortcut
  uint32_t start = 0;
  const Reading* reading = nullptr;
  Shape shape;
  const CellBinding* cell = nullptr;
  const OwnedValue* constant = nullptr;  // where there is no reading
  const IntegerRun* run = nullptr;       // that starts with it
  uint32_t run_from = UINT32_MAX;        // the largest `quick_from` of the run
};

struct FieldPlan {
  Tests when;
  int same_tests_as =
      0;  // the first of the neighbouring fields with these very tests, such as those of a view
  const Reading* count = nullptr;
  std::vector<int> members;  // of a group, in the order to place them
  bool is_plain_text = false;
};

struct Term {
  size_t total;
  const Reading* reading;  // null to count the record
  bool subtracts = false;
};

struct TypePlan {
  const RecordType* type = nullptr;
  const TypeBinding* binding = nullptr;
  bool skipped = false;
  bool moves = false;  // its fields must be placed anew for each record
  Tests when;
  std::vector<FieldPlan> fields;
  std::vector<int> order;          // of its outermost fields
  std::vector<uint32_t> lines;     // those that have a column
  std::vector<int> listed_fields;  // those that repeat, or whose length another field states
  const Reading* stated_length = nullptr;

  uint64_t parent_bit = 0;
  std::vector<int> parent_fields;
  std::vector<int> clears;  // the parent fields of the types that inherit from it
  std::vector<Term> terms;
  std::vector<Term> closes;  // the totals that it states

  std::vector<std::pair<const Reading*, const Condition*>> conditions;
  std::vector<Column> cells;
  std::vector<Column> attributes;
  std::vector<Column> unstored;  // the cells that are no attribute

  // Whether other records, or the totals, depend on its records.
  bool bears_on_others() const { return parent_bit != 0 || !terms.empty() || !closes.empty(); }
};

// A layout and its binding, compiled. Immutable, so threads share it.
class ParsePlan {
 public:
  // `layout` must outlive the plan.
  ParsePlan(const Layout& layout, Binding binding);
  ParsePlan(const ParsePlan&) = delete;
  ParsePlan& operator=(const ParsePlan&) = delete;
  ~ParsePlan() = default;

  const Layout& layout;
  const Binding binding;
  std::shared_ptr<const Charset> charset;
  Pattern file_pattern;
  Tests when;
  std::vector<TypePlan> types;
  std::vector<ParentField> parent_fields;
  bool selects = false;           // not every record is of the first type
  bool text_only = true;          // no field is binary or takes its own bytes
  bool zeros_are_values = false;  // some field would make a value of NUL bytes
  bool numbers_lines = false;     // a field is the line number or the ordinal
  bool counts_records = false;    // a field is the ordinal
  uint32_t longest = 0;
  uint32_t deciding_length = 0;  // the type and the length of a record depend on no later position

 private:
  const Reading& add_reading(FieldRef ref, const ValueType& type);
  const Reading& add_count(FieldRef ref);
  int add_parent_field(FieldRef ref, const ValueType& type);
  int keep_for_children(const Reading& reading);
  const ValueType& type_of(FieldRef ref) const { return binding.types[ref.type].types[ref.field]; }
  void note_deciding(FieldRef ref);
  Tests plan_tests(const std::vector<Test>& tests, int type);
  void plan_placement(int type);
  void plan_columns(int type);
  void plan_runs(std::vector<Column>& columns);
  void plan_totals();
  void plan_clearing();
  void note_storage(int type);

  std::deque<Reading> readings_;
  std::deque<IntegerRun> runs_;
  size_t parent_types_ = 0;
};

// The number of a named group of the spec's `file_pattern`.
int file_group_of(const Pattern& file_pattern, const Field& field, std::string_view place);

}  // namespace fixedwidth
