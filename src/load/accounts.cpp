#include "load/accounts.h"

#include "common/text.h"

namespace fixedwidth {

Accounts::Accounts(const Recipients& recipients, History& history)
    : recipients_(recipients), history_(history), accounts_(recipients.all.size()) {}

void Accounts::add(size_t table, const History::Entry& entry) {
  as_read_ += entry.counts;
  if (accounts_.empty()) return record(entry);
  accounts_[table].good_records += entry.counts.loaded;
  if (!recipients_.all[table].staged) return record(entry);
  Counts& counts = accounts_[table].waiting.emplace_back(entry).counts;
  counts.skipped += std::exchange(counts.loaded, 0);
}

void Accounts::count_written(size_t table, size_t file, uint64_t rows) {
  Counts& counts = accounts_[table].waiting[file].counts;
  counts.skipped -= rows;
  counts.loaded += rows;
}

void Accounts::count_rejected(size_t table, size_t file) {
  Counts& counts = accounts_[table].waiting[file].counts;
  --counts.skipped;
  ++counts.rejected;
  --accounts_[table].good_records;
}

void Accounts::check_rows() const {
  for (size_t table = 0; table < accounts_.size(); ++table) {
    const Recipient& recipient = recipients_.all[table];
    const uint64_t rows = accounts_[table].good_records;
    if (rows >= recipient.writing.fewest_rows()) continue;
    throw Error(sqlstate::kDataException,
                concat("the load has ", rows, rows == 1 ? " row" : " rows", " for ", recipient.name(),
                       R"(, fewer than "min_rows" )", recipient.writing.fewest_rows()),
                R"(If the delivery is complete, lower "min_rows".)");
  }
}

void Accounts::record(const History::Entry& entry) {
  history_.add(entry);
  total_ += entry.counts;
}

Counts Accounts::close() {
  for (const Account& account : accounts_) {
    for (const History::Entry& entry : account.waiting) record(entry);
  }
  return total_;
}

}  // namespace fixedwidth
