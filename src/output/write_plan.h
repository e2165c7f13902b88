#pragma once

#include "encode/field_encoder.h"
#include "output/record_framing.h"
#include "output/record_image.h"
#include "output/row_batch.h"
#include "pipeline/plan.h"

namespace fixedwidth {

// Whether a column comes from the load, as a line number or a parent's identity does, and so is no part of
// the file.
inline bool describes_load(const Field& field) {
  return field.source == Source::File || field.source == Source::FileGroup || field.source == Source::Line ||
         field.source == Source::LoadId || field.source == Source::Ordinal ||
         field.source == Source::ParentColumn;
}

// One field, written from values of one type.
struct BoundField {
  BoundField(const FieldContext& context, const ValueType& type, const Reading& natural)
      : type(type), encoder(context, natural.field, type), reading(natural) {
    reading.decoder = encoder.decoder();
  }

  ValueType type;
  FieldEncoder encoder;
  Reading reading;  // reads it back from a whole record, as the same type
  const BoundField* source =
      nullptr;  // of TYPE.FIELD: the field that holds the value, bound to the same type
};

struct FieldRule {
  // What stands for a column that the query lacks. It has no field where the field has no name.
  Item omitted;
  bool needs_column = false;
  bool is_compared = false;  // a value that is given must be the one that reads back
  bool is_conditional = false;
  bool is_total = false;
  bool overlaps = false;
  const BoundField* computed = nullptr;  // writes a count, a length or a total that the query does not give
};

// A named field of a record whose fields lie one after another.
struct Step {
  uint32_t field;
  Buffer gap;      // before it
  Buffer omitted;  // in its place
};

struct RecordPlan {
  const RecordType* type = nullptr;
  std::vector<FieldRule> fields;
  std::vector<RecordImage> background;  // of each line: blanks, and the values of the type's tests

  // Where no field moves, repeats, overlaps or depends on a test, a record is written from left to right.
  bool in_sequence = false;
  std::vector<Step> steps;
  Buffer tail;
  size_t most_bytes = 0;

  bool is_read_back = false;   // as a whole, since each field that reads back alone does not settle it
  std::vector<size_t> totals;  // that it states
};

// A layout, compiled for writing. Threads share it. Only `bind` changes it, and moves nothing that they use.
class WritePlan {
 public:
  enum class Scope : uint8_t {
    File,
    Record,  // each record stands alone, with no totals and no parents
  };

  // `types` has a type for each field of each record type: its column's where that is known, else its own.
  // Refuses a layout that cannot be written. `layout` must outlive the plan.
  WritePlan(const Layout& layout, const std::vector<std::vector<ValueType>>& types, Locale locale,
            Scope scope);
  WritePlan(const WritePlan&) = delete;
  WritePlan& operator=(const WritePlan&) = delete;
  ~WritePlan() = default;

  const BoundField& bind(FieldRef ref, const ValueType& type);

  // Reads a named field as the type that the plan was given for it.
  const Reading& natural(FieldRef ref) const { return *natural_[ref.type][ref.field]; }

  // Whether a record depends on those before it, so that batches must be encoded one after another.
  bool is_sequential() const {
    return scope == Scope::File && (!layout.totals.empty() || !reading.parent_fields.empty());
  }
  bool has_totals_ahead() const { return std::ranges::any_of(layout.totals, &Total::ahead); }

  const Layout& layout;
  const Scope scope;
  const FieldContext context;
  const ParsePlan reading;
  const RecordFraming framing;
  std::vector<RecordPlan> types;

 private:
  void plan_fields(int type);
  void plan_omitted(FieldRef ref, std::span<const Test* const> tests);
  void plan_background(int type, std::span<const Test* const> tests);
  void plan_sequence(int type);
  void plan_totals();
  void allow_computing(FieldRef ref);

  std::vector<std::vector<const Reading*>> natural_;  // of each named field
  std::map<std::pair<int, int>, std::deque<BoundField>> bound_;
  std::deque<OwnedValue> constants_;
};

}  // namespace fixedwidth
