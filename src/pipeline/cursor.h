#pragma once

#include <span>

#include "pipeline/batch.h"
#include "pipeline/plan.h"
#include "pipeline/record_lines.h"

namespace fixedwidth {

// How long one line of a record should be.
struct LineBounds {
  uint32_t length = 0;
  uint32_t needed = 0;      // a shorter line is short
  uint32_t last_field = 0;  // where the last named field starts
  bool open = false;        // a field takes the rest of the line
};

// Where the fields of one record lie. Its own bounds are those of the first line.
struct Placement : LineBounds {
  static constexpr uint32_t kAbsent = UINT32_MAX;
  static constexpr uint32_t kListStart = UINT32_MAX - 1;
  static constexpr uint32_t kListEnd = UINT32_MAX - 2;

  struct Extent {
    uint32_t line;
    uint32_t start;
    uint32_t length;
  };

  std::vector<uint32_t> starts;                // of each field, or of its latest occurrence
  std::vector<std::vector<uint32_t>> repeats;  // of each repeated field: its starts, in nested lists
  std::vector<std::vector<Extent>> counted;    // of each field whose length is counted: its occurrences
  std::vector<Extent> blanks;                  // the filler that must be blank
  std::vector<LineBounds> later_lines;

  const LineBounds& bounds(size_t line) const { return line == 0 ? *this : later_lines[line - 1]; }
};

// Stands on one record after another, and knows its type, where its fields lie, and its parents. One for each
// thread.
class Cursor {
 public:
  static constexpr int kSkipped = -1;
  static constexpr int kNoType = -2;

  explicit Cursor(const ParsePlan& plan);

  // The next records lie in `bytes`, and follow those that left `lineage`.
  void begin(const Origin& origin, std::string_view bytes, Lineage& lineage);
  void forget_parents(Lineage& lineage) const;

  // Returns the record's type. A parent is kept for the records after it.
  [[gnu::always_inline]] int move_to(std::string_view bytes, uint64_t line) {
    scratch_.line = line;
    placed_ = nullptr;
    parents_ = 0;
    if (!lines_.set(bytes) || record().size() < min_length_) return kSkipped;
    return plan_.selects ? select() : 0;
  }

  // Under "match": "all", moves on to the record's next type. Nothing after the last.
  std::optional<int> next_match();

  // Null when a count or a test cannot be read; `flaw` then says why.
  [[gnu::always_inline]] const Placement* place(int type) {
    Placement& placement = placements_[type];
    if (placed_ != &placement) {
      placed_ = &placement;
      misplaced_ = plan_.types[type].moves && !walk(type);
    }
    return misplaced_ ? nullptr : &placement;
  }
  const Flaw& flaw() const { return flaw_; }

  // Of a field that does not repeat, in a record that is placed.
  [[gnu::always_inline]] Outcome read(const Reading& reading, Value& out) {
    Outcome outcome = Outcome::Null;
    const bool done = reading.direct_from <= record().size() &&
                      reading.decoder.decode_quickly(record().image().data() + reading.start, outcome, out);
    return done ? outcome : read_slowly(reading, out);
  }
  [[gnu::always_inline]] Outcome read_slowly(const Reading& reading, Value& out) {
    if (reading.direct_from > record().size()) return read_at(reading, start_of(reading), out);
    return reading.decoder.decode(record(), reading.start, scratch_, out);
  }
  Outcome read_at(const Reading& reading, uint32_t start, Value& out);

  uint32_t start_of(const Reading& reading) const { return placed_->starts[reading.field.field]; }
  std::span<const uint32_t> starts_of(const Reading& reading) const {
    return placed_->repeats[reading.field.field];
  }

  // The positions that the field at `start` takes in this record.
  uint32_t length_of(const Reading& reading, uint32_t start) const;

  // What a record says of its own length; nothing if that cannot be its length.
  std::optional<uint32_t> stated_length(const Reading& reading);

  // Whether it is a line of blanks, which is dropped if it fits no layout.
  bool is_on_blank_line() const;

  const Record& record() const { return lines_.first(); }
  RecordLines& lines() { return lines_; }
  Converter& converter() { return scratch_.converter; }
  std::vector<MarkUse> take_marks() { return std::exchange(scratch_.marks, {}); }
  uint64_t parents() const { return parents_; }
  // The number of records so far that the spec does not skip, if the plan counts them.
  uint64_t& ordinal() { return ordinal_; }

 private:
  // What a walk has found on one line.
  struct Ends {
    // The furthest ends of the named fields.
    uint32_t other = 0;
    uint32_t text = 0;
    uint32_t earlier_text = 0;
    uint32_t last_field = 0;
    uint32_t saved = 0;  // how much shorter than stated the line is
    bool open = false;
  };

  // A repeat or a counted field that is shorter than its largest.
  struct Saving {
    uint32_t line;
    uint32_t stated_end;
    uint32_t size;
  };

  struct Match {
    int type;
    uint64_t parents;
  };

  int select();
  int choose_type();
  bool is_block_fill();
  bool matches(int type);
  void find_other_matches(int first);
  void become_parent(int type);
  Outcome inherit(int parent_field, Value& out);
  Outcome read_unpositioned(const Reading& reading, Value& out);
  bool holds(const PlannedTest& test, int type);
  bool holds_slowly(const PlannedTest& planned, int type);
  bool all_hold(const Tests& tests, int type);
  bool field_holds(const PlannedTest& test, int type);
  std::string_view as_utf8(const Slice& slice);

  bool walk(int type);
  LineBounds bounds_of(const RecordType& type, size_t line) const;
  uint32_t walk_fields(int type, const std::vector<int>& order, int64_t shift);
  uint32_t walk_repeat(int type, int index, uint32_t start);
  uint32_t read_count(int type, int index);
  void mark(int type, int index, uint32_t mark);
  void fail(Outcome outcome, const Reading* reading, uint32_t expected = 0);

  const ParsePlan& plan_;
  uint32_t min_length_;
  const Origin* origin_ = nullptr;
  Lineage* lineage_ = nullptr;
  RecordLines lines_;
  Scratch scratch_;
  Buffer text_;
  uint64_t parents_ = 0;
  uint64_t ordinal_ = 0;
  std::vector<Match> other_matches_;  // the next one last

  std::vector<Placement> placements_;
  Placement* placed_ = nullptr;
  bool walking_ = false;
  bool misplaced_ = false;
  Flaw flaw_;
  std::vector<Ends> ends_;
  std::vector<Saving> savings_;
};

}  // namespace fixedwidth
