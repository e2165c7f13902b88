#include "load/strategy/delivery.h"

#include "common/text.h"

namespace fixedwidth {

std::vector<Delivery> split_by_partition(const Layout& layout, const Recipients& recipients,
                                         const Files& files) {
  if (recipients.targets(Strategy::Attach).empty()) return {{files, {}}};
  Files none = files;
  none.entries.clear();
  std::vector<Delivery> deliveries;
  std::map<std::map<size_t, PartitionFor>, size_t> numbers;
  for (const Files::Entry& entry : files.entries) {
    pg::check_interrupts();
    std::map<size_t, PartitionFor> partitions;
    for (size_t i = 0; i < recipients.all.size(); ++i) {
      if (!recipients.all[i].is(Strategy::Attach)) continue;
      partitions.try_emplace(i, *recipients.all[i].writing.partition, layout.file.file_pattern, entry.path);
    }
    const size_t number = numbers.try_emplace(partitions, deliveries.size()).first->second;
    if (number == deliveries.size()) deliveries.push_back({none, std::move(partitions)});
    deliveries[number].files.entries.push_back(entry);
  }

  for (const Recipient& recipient : recipients.all) {
    if (deliveries.size() == 1 || recipient.writing.only_adds()) continue;
    throw Error(sqlstate::kNotSupported,
                concat("files for several partitions cannot be loaded together with the strategy ",
                       quote(name_of(recipient.writing.strategy))),
                "Load the files of one partition at a time.");
  }
  return deliveries;
}

}  // namespace fixedwidth
