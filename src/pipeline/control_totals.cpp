#include "pipeline/control_totals.h"

#include "common/text.h"
#include "input/framer.h"
#include "pipeline/totals.h"

namespace fixedwidth {

// The earliest failure counts, so that it does not depend on where batches end.
void ControlTotals::fail_at(Batch& batch, uint32_t first_dropped, Error error) {
  if (batch.failure && first_dropped >= first_dropped_) return;
  first_dropped_ = first_dropped;
  std::erase_if(batch.rows, [&](const Row& row) { return row.record >= first_dropped; });
  batch.failure = std::move(error);
}

void ControlTotals::restart() {
  running_.assign(plan_.layout.totals.size(), Tally());
  headers_.assign(running_.size(), std::nullopt);
  seen_trailer_ = false;
  shortest_ = UINT32_MAX;
  longest_ = 0;
}

void ControlTotals::audit(Batch& batch) {
  batch.mismatches.clear();
  first_dropped_ = 0;
  check_marks(batch);
  for (const Tally& tally : batch.tallies) check_tally(batch, tally);
  check_last_line(batch);
  if (!batch.exhausted()) return;
  if (!batch.failure) batch.failure = batch.chunk.failure;
  if (!batch.chunk.ends_origin) return;
  check_end(batch);
  restart();
}

// The records before have been read with the wrong sign if theirs is the plus, so this is no bad record.
void ControlTotals::check_marks(Batch& batch) {
  if (find_marks_ && marks_.empty() && !batch.marks.empty()) marks_ = find_marks_();
  for (const MarkUse& use : batch.marks) {
    note_mark(marks_, use);
    if (std::ranges::count(marks_, use.field, &MarkUse::field) == 1) continue;
    const auto record = static_cast<uint32_t>(use.line - batch.chunk.first_line);
    return fail_at(
        batch, record,
        Error(
            sqlstate::kInvalidText,
            describer_.place(batch.chunk, record, use.field->name) +
                R"(: the column has both credits (CR) and debits (DB or DR), and no "minus_mark" is given)",
            R"(Set "minus_mark" to the mark of the negative amounts, "CR" or "DR". The other is then a plus.)"));
  }
}

void ControlTotals::check_tally(Batch& batch, const Tally& tally) {
  Tally& running = running_[tally.total];
  running.records += tally.records;
  running.overflowed = !add(running.sum, tally.sum) || running.overflowed || tally.overflowed;
  if (!tally.trailer) return;

  const Total& total = plan_.layout.totals[tally.total];
  const Statement statement{batch.line(*tally.trailer), tally.stated};
  if (!total.ahead) {
    seen_trailer_ = true;
    compare(batch, tally.total, statement, *tally.trailer);
  } else if (const auto earlier = std::exchange(headers_[tally.total], statement)) {
    compare(batch, tally.total, *earlier, *tally.trailer);
  } else if (running.records > 0) {
    fail_at(batch, *tally.trailer,
            Error(sqlstate::kBadFileFormat,
                  concat(describer_.place(batch.chunk, *tally.trailer), ": records that the control total ",
                         quote(total.name), " covers come before its first header"),
                  R"(A header may be lost. If the file is right, check "ahead" in "totals".)"));
  }
  running = Tally();
}

// `record` is the trailer, or the first record after those that a header covers.
void ControlTotals::compare(Batch& batch, size_t index, const Statement& statement, uint32_t record) {
  const Total& total = plan_.layout.totals[index];
  const std::optional<Decimal> sum = value_of(total, running_[index]);
  Decimal found = sum.value_or(Decimal());
  Decimal stated = statement.value.value_or(Decimal());
  Decimal difference{stated.digits, stated.scale, !stated.negative};
  if (statement.value && sum && add(difference, found) && difference.digits == 0) return;

  // Both figures show the field's own decimals.
  const Decimal places{
      0, std::max({difference.scale, plan_.layout.field(total.field).value.decimals.value_or(0), 0})};
  for (Decimal* figure : {&found, &stated}) {
    if (Decimal longer = *figure; add(longer, places)) *figure = longer;
  }
  std::string problem = concat("the control total ", quote(total.name), " is ",
                               statement.value ? to_string(stated) : "no number", ", but the records ",
                               total.summed.empty() ? "count " : "add up to ",
                               sum ? to_string(found) : concat("more than ", kWideDigits, " digits"));
  const auto hidden = [&](FieldRef field) { return describer_.mask().hides(field); };
  if (hidden(total.field) || std::ranges::any_of(total.summed, hidden) ||
      std::ranges::any_of(total.subtracted, hidden))
    problem = concat("the control total ", quote(total.name), " does not match the records");
  if (lists_mismatches_) {
    batch.mismatches.emplace_back(
        record, total.ahead ? concat("in the header on line ", statement.line, ", ", problem) : problem);
    return;
  }
  Flaw flaw;
  flaw.record = record;
  flaw.type = total.field.type;
  fail_at(batch, total.ahead ? record : record + 1,
          Error(sqlstate::kDataException,
                locate(*batch.chunk.origin, plan_.layout.file.framing, statement.line) + ": " + problem,
                R"(Records may be lost, doubled or altered. If the file is right, check "totals".)",
                total.ahead ? "" : describer_.picture(batch.chunk, flaw)));
}

void ControlTotals::check_last_line(Batch& batch) {
  shortest_ = std::min(shortest_, batch.shortest);
  longest_ = std::max(longest_, batch.longest);
  if (!batch.doubtful_end) return;
  const Flaw& flaw = *batch.doubtful_end;
  if (shortest_ >= flaw.start && longest_ <= flaw.start) return;
  Error error = describer_.error(batch.chunk, flaw);
  error.message += ", and it lacks a line end, so the file seems cut off";
  error.hint = "Fetch the file again. If it is whole, end its last line.";
  fail_at(batch, flaw.record, std::move(error));
}

void ControlTotals::check_end(Batch& batch) {
  const std::vector<Total>& totals = plan_.layout.totals;
  const Total* missing = nullptr;
  for (size_t i = 0; i < totals.size(); ++i) {
    if (headers_[i]) compare(batch, i, *headers_[i], batch.chunk.records.size());
    if (missing == nullptr && (totals[i].ahead ? !headers_[i] : running_[i].records > 0))
      missing = &totals[i];
  }
  const auto trailing = std::ranges::find(totals, false, &Total::ahead);
  if (missing == nullptr && !seen_trailer_ && trailing != totals.end()) missing = &*trailing;
  if (missing == nullptr) return;
  fail_at(batch, UINT32_MAX,
          Error(sqlstate::kBadFileFormat,
                concat(batch.chunk.origin->label, missing->ahead ? ": the header " : ": the trailer ",
                       quote(plan_.layout.types[missing->field.type].name), " with the control total ",
                       quote(missing->name), missing->ahead ? " is missing" : " is missing at its end"),
                R"(The file may be cut off. If it is whole, check "totals".)"));
}

}  // namespace fixedwidth
