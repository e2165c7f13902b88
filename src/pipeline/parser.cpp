#include "pipeline/parser.h"

#include "common/prefetch.h"
#include "decode/compare.h"
#include "pipeline/totals.h"

namespace fixedwidth {

void Parser::parse(Batch& batch, size_t most_bytes) {
  const Chunk& chunk = batch.chunk;
  batch_ = &batch;
  batch.rows.clear();
  batch.data.clear();
  batch.items.clear();
  batch.flaws.clear();
  batch.nulled.clear();
  batch.tallies.clear();
  batch.marks.clear();
  batch.shortest = UINT32_MAX;
  batch.longest = 0;
  batch.doubtful_end.reset();
  batch.skipped = 0;
  const FileFormat& file = plan_.layout.file;
  // Each part counts its own lines, and the first also those that the framer left out.
  if (batch.next_record == 0 && file.part == 0) batch.skipped = chunk.skipped;
  if (chunk.records.empty()) return;

  for (size_t i = 0; i < tallies_.size(); ++i) (tallies_[i] = Tally()).total = i;
  cursor_.begin(*chunk.origin, chunk.bytes.view(), batch.lineage);
  cursor_.ordinal() = batch.ordinal;
  const bool is_plain = file.lines == 1 && file.parts == 1 && !plan_.layout.matches_all;
  batch.next_record =
      is_plain ? parse_records<true>(batch, most_bytes) : parse_records<false>(batch, most_bytes);
  batch.ordinal = cursor_.ordinal();
  batch.tallies.insert(batch.tallies.end(), tallies_.begin(), tallies_.end());
  batch.marks = cursor_.take_marks();
}

// Returns the first record that is left. In a plain layout, each line is one record of one type.
template <bool is_plain>
size_t Parser::parse_records(Batch& batch, size_t most_bytes) {
  const Chunk& chunk = batch.chunk;
  const FileFormat& file = plan_.layout.file;
  const size_t count = chunk.records.size();
  size_t index = batch.next_record;
  constexpr size_t kAhead = 16 * kCacheLine;
  size_t last_size = 0;
  size_t largest_row = kCacheLine;
  const auto used = [&] {
    return batch.data.size() + batch.items.size() * sizeof(Cell) +
           (batch.nulled.size() + 2 * batch.flaws.size()) * sizeof(Flaw);
  };
  for (; index < count && (index % 4 != 1 || used() < most_bytes || index == batch.next_record); ++index) {
    const uint64_t line = chunk.first_line + index;
    if (!is_plain && chunk.continues(index)) continue;
    if (!is_plain && file.parts > 1 && (line / file.lines + chunk.origin->number) % file.parts != file.part)
      continue;
    // The backend has had this memory since it was last filled. The loop's length seldom changes, so that it
    // is predicted.
    const size_t size = batch.data.size();
    largest_row = std::max(largest_row, std::min(size - std::exchange(last_size, size), 4 * kAhead));
    for (size_t at = 0; at < largest_row; at += kCacheLine)
      prefetch_for_writing(batch.data.data(), size + kAhead + at);
    prefetch_for_writing(batch.rows.data(), batch.rows.size() * sizeof(Row) + kAhead / 2);
    flaw_.record = index;
    std::optional<int> type = cursor_.move_to(chunk.record(index), line);
    if (type == Cursor::kSkipped) {
      ++batch.skipped;
      continue;
    }
    do {
      parse_record<is_plain>(*type);
    } while (!is_plain && type != Cursor::kNoType && (type = cursor_.next_match()));
  }
  return index;
}

template <bool is_plain>
[[gnu::always_inline]] inline void Parser::parse_record(int type) {
  flaw_.type = type;
  nulled_ = batch_->nulled.size();
  if (type == Cursor::kNoType) {
    const Record& record = cursor_.record();
    const bool unreadable = !record.bad_bytes().empty();
    flaw_ = {unreadable ? Outcome::BadRecordEncoding : Outcome::NoType, flaw_.record};
    return reject();
  }
  const TypePlan& plan = plan_.types[type];
  if (plan.skipped) {
    ++batch_->skipped;
    return;
  }
  const Placement* placement = cursor_.place(type);
  if (!tallies_.empty()) count_in_totals(plan, placement);
  if (plan.type->skip && plan.type->fields.empty()) {
    ++batch_->skipped;
  } else if (!(is_plain ? line_has_right_form(plan, placement, 0, true) : has_right_form(plan, placement))) {
    reject();
  } else if (!passes(plan)) {
    ++batch_->skipped;
  } else if (plan.attributes.empty() || !form_tuple(plan)) {
    form_cells(plan);
  }
}

[[gnu::always_inline]] inline bool Parser::line_has_right_form(const TypePlan& plan,
                                                               const Placement* placement, uint32_t line,
                                                               bool is_last) {
  const Record& record = cursor_.lines()[line];
  const uint32_t length = placement != nullptr ? placement->bounds(line).length : plan.type->length;
  const auto flawed = [&](Outcome outcome, size_t start) {
    flaw_ = {outcome, flaw_.record, flaw_.type, nullptr, static_cast<uint32_t>(start), length, line};
    return false;
  };

  if (is_last) note_last_line(record, placement, length, line);
  if (!record.bad_bytes().empty()) return flawed(Outcome::BadRecordEncoding, record.bad_position());
  if (placement == nullptr) {
    const Flaw& flaw = cursor_.flaw();
    flaw_ = {flaw.outcome, flaw_.record, flaw_.type, flaw.reading, flaw.start, flaw.expected};
    return false;
  }
  for (const Placement::Extent& filler : placement->blanks) {
    if (filler.line == line && !is_blank(record.slice(filler.start, filler.length), cursor_.converter()))
      return flawed(Outcome::NotBlank, filler.start);
  }
  if (record.size() == length) return true;
  const Outcome outcome = judge_length(record, placement->bounds(line));
  if (outcome == Outcome::Value) return true;
  return flawed(outcome, outcome == Outcome::UnitUnclear ? 0
                         : outcome == Outcome::Tab       ? record.image().find('\t')
                                                         : std::min<size_t>(record.size(), length));
}

bool Parser::has_right_form(const TypePlan& plan, const Placement* placement) {
  const auto is_right = [&](uint32_t line) {
    return line_has_right_form(plan, placement, line, line + 1 == cursor_.lines().size());
  };
  return plan.lines.empty() ? is_right(0) : std::ranges::all_of(plan.lines, is_right);
}

// A short line at the end of the file, with no line end, is judged later by all the lines before it.
[[gnu::always_inline]] inline void Parser::note_last_line(const Record& record, const Placement* placement,
                                                          uint32_t length, uint32_t line) {
  const Chunk& chunk = batch_->chunk;
  const FileFormat& file = plan_.layout.file;
  const auto size = static_cast<uint32_t>(record.size());
  const auto is_last = [&] {
    size_t next = flaw_.record + 1;
    while (next < chunk.records.size() && chunk.continues(next)) ++next;
    return next == chunk.records.size();
  };
  if (size < length && chunk.open_ended && is_last() && placement != nullptr &&
      file.short_rule == ShortRule::Default && record.bad_bytes().empty() &&
      (file.unit_given || record.original().size() != length)) {
    batch_->doubtful_end = {Outcome::Short, flaw_.record, flaw_.type, nullptr, size, length, line};
  } else {
    batch_->shortest = std::min(batch_->shortest, size);
    batch_->longest = std::max(batch_->longest, size);
  }
}

// Of a line whose length is not its layout's.
[[gnu::always_inline]] inline Outcome Parser::judge_length(const Record& record, const LineBounds& bounds) {
  const FileFormat& file = plan_.layout.file;
  const size_t size = record.size();
  if (size > bounds.length && bounds.open) return Outcome::Value;
  if (!file.unit_given && record.has_long_characters() && unit_is_unclear(record, bounds))
    return Outcome::UnitUnclear;
  if (size < bounds.length) {
    if (!file.tab_stops && file.framing == Framing::Lines && plan_.text_only &&
        cursor_.lines().may_have_tabs() && record.image().find('\t') != std::string_view::npos)
      return Outcome::Tab;
    if (size < bounds.needed) return Outcome::Short;
  } else if (!file.ignore_long && (file.may_lack_a_field ||
                                   !is_blank(record.whole_slice(bounds.length, size), cursor_.converter()))) {
    return Outcome::Long;
  }
  // Where the other lines are padded, only one that has lost or gained a byte differs and still ends in a
  // blank. But a short record type may be padded to the length of the longest.
  if (!batch_->chunk.padded || size == 0 || (size == plan_.longest && file.lines == 1)) return Outcome::Value;
  const auto blank_from = [&](size_t start) {
    return is_blank(record.whole_slice(start, size), cursor_.converter());
  };
  return blank_from(size - 1) && !blank_from(0) ? Outcome::Uneven : Outcome::Value;
}

// Whether a line with multibyte characters would also fit its layout if positions counted bytes.
bool Parser::unit_is_unclear(const Record& record, const LineBounds& bounds) const {
  const size_t bytes = record.size_in_bytes();
  if (record.original_charset().width > 1) return false;
  if (bytes == bounds.length) return true;
  const size_t trailing_blanks = record.size() - trim_right(record.image()).size();
  return record.size() < bounds.length && ascii_prefix(record.image()) < bounds.last_field &&
         bytes >= bounds.needed &&
         (bytes - trailing_blanks <= bounds.length || bounds.open || plan_.layout.file.ignore_long);
}

[[gnu::always_inline]] inline bool Parser::passes(const TypePlan& plan) {
  for (const auto& [reading, condition] : plan.conditions) {
    Value value;
    const Outcome outcome = cursor_.read(*reading, value);
    if (outcome == Outcome::Null && !condition->null_passes) return false;
    if (outcome != Outcome::Value) continue;
    const std::vector<OwnedValue>& keys = condition->keys;
    if (keys.empty()) {
      if (condition->passing == 0) return false;
      continue;
    }
    const Kind kind = reading->decoder.type().kind;
    const auto order_to = [&](const OwnedValue& key) {
      if (!is_integer(kind) && !is_date_time(kind)) return compare(kind, value, key.value());
      const auto word = static_cast<int64_t>(value.word);
      const auto other = static_cast<int64_t>(key.word);
      return word < other ? -1 : word > other ? 1 : 0;
    };
    const int order = order_to(
        keys.size() == 1 ? keys.front()
                         : *std::partition_point(keys.begin(), keys.end() - 1,
                                                 [&](const OwnedValue& key) { return order_to(key) > 0; }));
    if ((condition->passing & 1 << (1 + (order > 0 ? 1 : 0) - (order < 0 ? 1 : 0))) == 0) return false;
  }
  return true;
}

void Parser::count_in_totals(const TypePlan& plan, const Placement* placement) {
  // A header or trailer may count itself.
  if (!plan.closes.empty()) close_totals(plan, placement != nullptr, true);
  for (const Term& term : plan.terms) add_term(cursor_, placement, term, tallies_[term.total]);
  if (!plan.closes.empty()) close_totals(plan, placement != nullptr, false);
}

void Parser::close_totals(const TypePlan& plan, bool placed, bool ahead) {
  for (const Term& stated : plan.closes) {
    if (plan_.layout.totals[stated.total].ahead != ahead) continue;
    Tally& tally = batch_->tallies.emplace_back(std::exchange(tallies_[stated.total], Tally()));
    tallies_[stated.total].total = stated.total;
    tally.trailer = flaw_.record;
    Value value;
    if (placed && cursor_.read(*stated.reading, value) == Outcome::Value)
      tally.stated = from_numeric(value.bytes);
  }
}

// Notes a fault, and turns it into NULL where the spec says so.
Outcome Parser::judge(Outcome outcome, const Reading& reading, uint32_t start) {
  if (!is_fault(outcome)) return outcome;
  flaw_ = {outcome, flaw_.record, flaw_.type, &reading, start};
  const Field& field = reading.decoder.field();
  if (field.counted) flaw_.length = cursor_.length_of(reading, start);
  if (is_record_fault(outcome) || field.on_error != OnError::Null || field.required) return outcome;
  batch_->nulled.push_back(flaw_);
  return Outcome::Null;
}

[[gnu::always_inline]] inline Outcome Parser::try_input(Outcome outcome, const Column& column, Value& value) {
  return outcome == Outcome::Deferred && column.cell->input.convert(value, converted_) ? Outcome::Value
                                                                                       : outcome;
}

Outcome Parser::read_array(const Column& column, Value& out) {
  const Reading& reading = *column.reading;
  const auto marks = cursor_.starts_of(reading);
  if (marks.front() == Placement::kAbsent) return Outcome::Null;
  if (column.cell->container == Container::List) return Outcome::List;
  const size_t nulled = batch_->nulled.size();
  array_.begin(column.cell->element_type, column.cell->element_shape, marks.size() - 2);
  for (const uint32_t start : marks.subspan(1, marks.size() - 2)) {
    Outcome outcome = cursor_.read_at(reading, start, out);
    if (outcome > Outcome::Null) outcome = try_input(judge(outcome, reading, start), column, out);
    if (outcome == Outcome::Value) {
      array_.put(out);
    } else if (outcome == Outcome::Null) {
      array_.put_null();
    } else {
      batch_->nulled.resize(nulled);
      return outcome == Outcome::Deferred ? Outcome::List : outcome;
    }
  }
  out.bytes = array_.finish();
  return Outcome::Value;
}

Outcome Parser::read_list(const Column& column, CellWriter& writer, Cell& out) {
  std::vector<Cell>& items = batch_->items;
  out = {Outcome::List, items.size()};
  for (const uint32_t start : cursor_.starts_of(*column.reading)) {
    if (start == Placement::kListStart || start == Placement::kListEnd) {
      items.push_back({Outcome::List, start == Placement::kListStart ? Batch::kListStart : Batch::kListEnd});
      continue;
    }
    Value value;
    const Outcome outcome = try_input(
        judge(cursor_.read_at(*column.reading, start, value), *column.reading, start), column, value);
    if (is_fault(outcome)) return outcome;
    items.push_back(outcome == Outcome::Value      ? writer.keep(column.cell->element_shape, value)
                    : outcome == Outcome::Deferred ? writer.keep_deferred(value.bytes, start)
                                                   : Cell{Outcome::Null, 0});
  }
  return Outcome::List;
}

[[gnu::always_inline]] inline Outcome Parser::read_column(const Column& column, Value& out) {
  if (column.reading == nullptr) return column.constant->give(out);
  if (column.cell->container != Container::None) return read_array(column, out);
  const Outcome outcome = cursor_.read_slowly(*column.reading, out);
  if (outcome <= Outcome::Null) return outcome;
  return is_fault(outcome) ? judge(outcome, *column.reading, cursor_.start_of(*column.reading))
                           : try_input(outcome, column, out);
}

[[gnu::always_inline]] inline bool Parser::put_run(const Column* columns, size_t index, TupleWriter& writer) {
  std::array<uint64_t, IntegerRun::kMostFields> words;
  uint64_t nulls = 0;
  if (!columns->run->decode(cursor_.record().image().data(), reinterpret_cast<char*>(words.data()), nulls))
    return false;
  for (size_t i = 0, count = columns->run->size(); i < count; ++i) {
    if ((nulls >> i & 1) == 0) {
      writer.put_word(columns[i].shape, words[i]);
    } else {
      writer.put_null(index + i);
    }
  }
  return true;
}

[[gnu::always_inline]] inline bool Parser::put_run(const Column* columns, size_t index, CellWriter& writer) {
  uint64_t nulls = 0;
  if (!columns->run->decode(cursor_.record().image().data(), writer.put_words(index, columns->run->size()),
                            nulls))
    return false;
  for (; nulls != 0; nulls &= nulls - 1) writer.put_null(index + std::countr_zero(nulls));
  return true;
}

// Where it puts a whole run of columns, it leaves `index` at the last.
template <typename Writer>
[[gnu::always_inline]] inline bool Parser::put_quickly(const Column& column, size_t& index, Writer& writer) {
  const Record& record = cursor_.record();
  if (column.run_from <= record.size() && put_run(&column, index, writer)) {
    index += column.run->size() - 1;
    return true;
  }
  if (column.quick_from > record.size()) return false;
  Outcome outcome = Outcome::Null;
  Value value;
  if (!column.reading->decoder.decode_quickly(record.image().data() + column.start, outcome, value))
    return false;
  if (outcome == Outcome::Value) {
    writer.put(index, column.shape, value);
  } else {
    writer.put_null(index);
  }
  return true;
}

bool Parser::form_tuple(const TypePlan& plan) {
  Outcome outcome = Outcome::Value;
  const auto give_up = [&] {
    batch_->nulled.resize(nulled_);
    if (is_fault(outcome)) reject();
    return is_fault(outcome);
  };
  Value value;
  for (const Column& column : plan.unstored) {
    if ((outcome = read_column(column, value)) > Outcome::Null) return give_up();
  }
  TupleWriter writer(batch_->data, plan.attributes.size());
  const std::span<const Column> columns = plan.attributes;
  for (size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    if (!put_quickly(column, index, writer)) {
      if ((outcome = read_column(column, value)) > Outcome::Null) return give_up();
      if (outcome == Outcome::Value) {
        writer.put(index, column.shape, value);
      } else {
        writer.put_null(index);
      }
    }
  }
  const auto [offset, size] = writer.finish();
  add_row(Row::Form::Tuple, offset, size);
  return true;
}

void Parser::form_cells(const TypePlan& plan) {
  CellWriter writer(batch_->data, plan.cells.size());
  bool complete = true;
  const std::span<const Column> columns = plan.cells;
  for (size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    if (!put_quickly(column, index, writer)) {
      Value value;
      Cell cell{read_column(column, value), 0};
      complete = complete && cell.outcome <= Outcome::Null;
      if (cell.outcome == Outcome::Value) {
        cell = writer.keep(column.shape, value);
      } else if (cell.outcome == Outcome::Deferred) {
        cell = writer.keep_deferred(value.bytes, cursor_.start_of(*column.reading));
      } else if (cell.outcome == Outcome::List) {
        // A copy goes to the call, so that the writer can stay in registers.
        CellWriter lister = writer;
        cell.outcome = read_list(column, lister, cell);
        writer = lister;
      }
      if (is_fault(cell.outcome)) {
        if (!plan.binding->keeps_flawed_rows) return reject();
        cell.word = keep_flaw();
      }
      writer.set(index, cell);
    }
  }
  add_row(Row::Form::Cells, writer.finish(), 0, complete);
}

[[gnu::always_inline]] inline void Parser::add_row(Row::Form form, uint32_t offset, uint32_t size,
                                                   bool complete) {
  const auto type = flaw_.type < 0 ? Row::kNoType : static_cast<uint16_t>(flaw_.type);
  batch_->rows.emplace_back() = {flaw_.record, offset, size, type, form, complete, cursor_.parents()};
}

uint32_t Parser::keep_flaw() {
  batch_->flaws.push_back(flaw_);
  return batch_->flaws.size() - 1;
}

// A line of blanks that fits no layout is as good as empty, unless it has been counted or is a parent.
bool Parser::is_stray_blank_line() const {
  if (flaw_.outcome != Outcome::Short && flaw_.outcome != Outcome::NoType) return false;
  const bool matters = flaw_.type >= 0 && plan_.types[flaw_.type].bears_on_others();
  return !matters && cursor_.is_on_blank_line();
}

void Parser::reject() {
  batch_->nulled.resize(nulled_);
  if (is_stray_blank_line()) {
    ++batch_->skipped;
    if (batch_->doubtful_end && batch_->doubtful_end->record == flaw_.record) batch_->doubtful_end.reset();
    return;
  }
  add_row(Row::Form::Bad, keep_flaw());
}

}  // namespace fixedwidth
