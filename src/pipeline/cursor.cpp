#include "pipeline/cursor.h"

#include <charconv>

#include "common/limits.h"
#include "common/text.h"
#include "decode/compare.h"

namespace fixedwidth {

Cursor::Cursor(const ParsePlan& plan)
    : plan_(plan),
      min_length_(plan.layout.file.min_length),
      lines_(plan.layout),
      placements_(plan.types.size()),
      ends_(plan.layout.file.lines) {
  for (size_t t = 0; t < plan.types.size(); ++t) {
    placements_[t].starts.resize(plan.types[t].fields.size());
    placements_[t].repeats.resize(plan.types[t].fields.size());
    if (!plan.types[t].listed_fields.empty()) placements_[t].counted.resize(plan.types[t].fields.size());
    placements_[t].later_lines.resize(plan.layout.types[t].line_lengths.size() - 1);
    placed_ = &placements_[t];
    if (!plan.types[t].moves) walk(static_cast<int>(t));
  }
}

void Cursor::begin(const Origin& origin, std::string_view bytes, Lineage& lineage) {
  origin_ = &origin;
  lineage_ = &lineage;
  lines_.begin(origin, bytes);
}

void Cursor::forget_parents(Lineage& lineage) const {
  lineage.resize(plan_.parent_fields.size());
  for (OwnedValue& parent_field : lineage) parent_field.outcome = Outcome::Orphan;
}

bool Cursor::is_on_blank_line() const {
  const FileFormat& file = plan_.layout.file;
  return file.framing == Framing::Lines && file.short_rule != ShortRule::Error && lines_.is_blank();
}

std::string_view Cursor::as_utf8(const Slice& slice) {
  if (is_ascii(slice.image)) return slice.image;
  text_.clear();
  // The replacement matches no value, but leaves a pattern the rest.
  scratch_.converter.append_replacing(*slice.charset, slice.bytes, text_,
                                      [](std::string_view) { return "\x7F"; });
  return text_.view();
}

[[gnu::always_inline]] inline bool Cursor::holds(const PlannedTest& planned, int type) {
  const Test& test = *planned.test;
  if (!planned.words.empty() && test.start + test.length <= record().size()) {
    const uint64_t word =
        load<uint64_t>(record().image().data() + test.start + test.length - 8) & last_bytes(test.length);
    for (const uint64_t value : planned.words) {
      if (value == word) return true;
    }
    return false;
  }
  return holds_slowly(planned, type);
}

bool Cursor::holds_slowly(const PlannedTest& planned, int type) {
  const Test& test = *planned.test;
  if (test.kind == Test::Kind::Field) return field_holds(planned, type);
  if (test.kind == Test::Kind::Not) return !all_hold(planned.negated, type);
  const Record& line = lines_[test.line];
  if (test.kind == Test::Kind::Pattern) {
    return re2::RE2::PartialMatch(as_utf8(line.slice(0, line.size())), *planned.pattern);
  }
  const std::string_view text = without_trailing_blanks(as_utf8(line.slice(test.start, test.length)));
  return std::ranges::find(test.values, text) != test.values.end();
}

// While a record's type is sought, a field that cannot be read only fails the test.
bool Cursor::field_holds(const PlannedTest& test, int type) {
  if (test.reading != nullptr && !walking_ && place(type) == nullptr) return false;
  Value value;
  Outcome outcome = test.reading != nullptr ? read(*test.reading, value) : inherit(test.parent_field, value);
  if (is_fault(outcome)) {
    const bool nulled = test.reading != nullptr && test.reading->decoder.field().on_error == OnError::Null;
    if (walking_ && !nulled)
      fail(outcome, test.reading != nullptr ? test.reading : plan_.parent_fields[test.parent_field].reading);
    return false;
  }
  return std::ranges::any_of(test.keys, [&](const OwnedValue& key) {
    if (key.outcome != outcome || outcome == Outcome::Null) return key.outcome == outcome;
    return compare(outcome == Outcome::Deferred ? Kind::Text : test.kind, value, key.value()) == 0;
  });
}

bool Cursor::all_hold(const Tests& tests, int type) {
  for (const PlannedTest& test : tests) {
    if (!holds(test, type)) return false;
  }
  return true;
}

inline bool Cursor::matches(int type) {
  parents_ = 0;
  for (const PlannedTest& test : plan_.types[type].when) {
    if (!holds(test, type)) return false;
  }
  if (plan_.types[type].parent_bit != 0 || !plan_.types[type].clears.empty()) become_parent(type);
  return true;
}

bool Cursor::is_block_fill() {
  const std::string& fill = plan_.layout.file.block_fill;
  if (record().size() != plan_.longest) return false;
  std::string_view rest = as_utf8(record().slice(0, record().size()));
  while (rest.starts_with(fill)) rest.remove_prefix(fill.size());
  return rest.empty();
}

int Cursor::select() {
  if (!plan_.counts_records) return choose_type();
  // A parent's fields are read while its type is chosen, so it is counted first.
  ++ordinal_;
  const int type = choose_type();
  if (type == kSkipped || (type == kNoType ? is_on_blank_line() : plan_.layout.types[type].skip)) --ordinal_;
  return type;
}

int Cursor::choose_type() {
  const Layout& layout = plan_.layout;
  if (!layout.file.block_fill.empty() && is_block_fill()) return kSkipped;
  for (const PlannedTest& test : plan_.when) {
    if (test.parent_field < 0 && !holds(test, kNoType)) return kSkipped;
  }
  const int types = static_cast<int>(plan_.types.size());
  int type = 0;
  while (type < types && !matches(type)) ++type;
  if (type == types) {
    if (!layout.has_records) return kSkipped;
    // It may be a damaged parent of any type, whose children must not go to the one before it.
    if (!is_on_blank_line()) {
      for (OwnedValue& parent_field : *lineage_) parent_field.outcome = Outcome::LostParent;
    }
    return kNoType;
  }
  if (layout.matches_all) find_other_matches(type);
  // A test on TYPE.FIELD keeps or skips a parent together with its children.
  for (const PlannedTest& test : plan_.when) {
    if (test.parent_field < 0) continue;
    if ((*lineage_)[test.parent_field].outcome == Outcome::LostParent) {
      other_matches_.clear();
      placed_ = &placements_[type];
      misplaced_ = false;
      fail(Outcome::LostParent, plan_.parent_fields[test.parent_field].reading);
      break;
    }
    if (!holds(test, kNoType)) return kSkipped;
  }
  parents_ &= ~plan_.types[type].parent_bit;
  return type;
}

// A type that only skips records takes them from all later types, and never from an earlier one.
void Cursor::find_other_matches(int first) {
  const auto only_skips = [&](int type) { return plan_.layout.types[type].fields.empty(); };
  const uint64_t parents = parents_;
  other_matches_.clear();
  for (int type = first + 1; type < std::ssize(plan_.types) && !only_skips(first); ++type) {
    if (!only_skips(type) && matches(type))
      other_matches_.push_back({type, parents_ & ~plan_.types[type].parent_bit});
  }
  std::ranges::reverse(other_matches_);
  parents_ = parents;
}

std::optional<int> Cursor::next_match() {
  if (other_matches_.empty()) return std::nullopt;
  const Match match = other_matches_.back();
  other_matches_.pop_back();
  parents_ = match.parents;
  return match.type;
}

void Cursor::become_parent(int type) {
  for (const int parent_field : plan_.types[type].clears) (*lineage_)[parent_field].outcome = Outcome::Orphan;
  const bool placed = plan_.types[type].parent_bit != 0 && place(type) != nullptr;
  for (const int parent_field : plan_.types[type].parent_fields) {
    const Reading& reading = *plan_.parent_fields[parent_field].reading;
    Value value;
    // Only the server knows the value of a column that has no field.
    Outcome outcome = !placed                   ? Outcome::BadParent
                      : reading.field.field < 0 ? Outcome::Deferred
                                                : read(reading, value);
    if (is_fault(outcome)) {
      const bool nulled = !is_record_fault(outcome) && reading.decoder.field().on_error == OnError::Null;
      outcome = nulled ? Outcome::Null : Outcome::BadParent;
    }
    (*lineage_)[parent_field].keep(outcome, value);
  }
}

Outcome Cursor::inherit(int parent_field, Value& out) {
  parents_ |= plan_.parent_fields[parent_field].parent_bit;
  return (*lineage_)[parent_field].give(out);
}

Outcome Cursor::read_at(const Reading& reading, uint32_t start, Value& out) {
  const Decoder& decoder = reading.decoder;
  const Field& field = decoder.field();
  if (start == Placement::kAbsent)
    return field.source == Source::Constant ? Outcome::Null : decoder.absent(out);
  if (!field.positioned()) return read_unpositioned(reading, out);
  const Record& line = lines_[field.line];
  Outcome outcome = Outcome::Null;
  if (field.length_varies() || start + field.length > line.size()) {
    const size_t length = field.length_varies() ? length_of(reading, start) : field.length;
    if (decoder.decode_text_quickly(line.image().substr(std::min<size_t>(start, line.size()), length),
                                    outcome, out))
      return outcome;
    return decoder.decode(line.slice(start, length), scratch_, out);
  }
  if (decoder.decode_quickly(line.image().data() + start, outcome, out)) return outcome;
  return decoder.decode(line, start, scratch_, out);
}

uint32_t Cursor::length_of(const Reading& reading, uint32_t start) const {
  const Field& field = reading.decoder.field();
  if (field.to_end) return std::max<size_t>(lines_[field.line].size(), start) - start;
  if (!field.counted) return field.length;
  const auto& occurrences = placements_[reading.field.type].counted[reading.field.field];
  const auto found = std::ranges::lower_bound(occurrences, start, {}, &Placement::Extent::start);
  return found != occurrences.end() ? found->length : field.length;
}

std::optional<uint32_t> Cursor::stated_length(const Reading& reading) {
  Value value;
  const bool valid = read_at(reading, reading.start, value) == Outcome::Value &&
                     value.word >= reading.decoder.field().end() && value.word <= limits::kRecordBytes;
  return valid ? std::optional<uint32_t>(value.word) : std::nullopt;
}

Outcome Cursor::read_unpositioned(const Reading& reading, Value& out) {
  const Decoder& decoder = reading.decoder;
  const auto from_text = [&](std::string_view text) {
    const std::string_view padded = text_.assign(text);
    return decoder.decode(padded, scratch_, out);
  };
  const auto from_number = [&](uint64_t number) {
    char* const digits = text_.resize(kWordDigits + 1);
    const std::string_view text(digits, std::to_chars(digits, digits + text_.size(), number).ptr);
    return decoder.decode(text, scratch_, out);
  };
  switch (decoder.field().source) {
    case Source::Constant: return decoder.absent(out);
    case Source::Parent:
    case Source::ParentColumn: {
      if (decoder.field().fallback && (*lineage_)[reading.parent_field].outcome == Outcome::Orphan)
        return decoder.absent(out);
      const Outcome outcome = inherit(reading.parent_field, out);
      return outcome == Outcome::Null ? decoder.for_null(out) : outcome;
    }
    case Source::File: return from_text(origin_->path);
    case Source::FileGroup: {
      const auto& groups = origin_->groups;
      return groups.empty() || !groups[reading.file_group] ? decoder.for_null(out)
                                                           : from_text(*groups[reading.file_group]);
    }
    case Source::Line: return from_number(scratch_.line);
    case Source::Ordinal: return from_number(ordinal_);
    case Source::LoadId:
      return plan_.binding.load_id == 0 ? decoder.absent(out) : from_number(plan_.binding.load_id);
    case Source::Record: {
      const Record& whole = lines_.whole();
      if (decoder.type().kind != Kind::Bytes)
        return decoder.decode(whole.slice(0, whole.size()), scratch_, out);
      out.bytes = whole.original();
      return Outcome::Value;
    }
    default:
      // An expression, which the server computes.
      out.bytes = text_.assign("");
      return Outcome::Deferred;
  }
}

}  // namespace fixedwidth
