#include "import/copybook/names.h"

#include <map>

#include "common/text.h"

namespace fixedwidth::importing {

std::vector<std::string> distinct_names(const std::vector<NamePath>& fields) {
  // A longer name would be cut by the server, and could then clash again.
  constexpr size_t kLongestName = 63;
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const NamePath& path : fields) names.push_back(*path.front());

  std::vector<size_t> used(fields.size(), 1);
  std::map<std::string, int> counts;
  for (bool grew = true; grew;) {
    grew = false;
    counts.clear();
    for (const std::string& name : names) ++counts[name];
    for (size_t i = 0; i < names.size(); ++i) {
      if (counts[names[i]] == 1 || used[i] == fields[i].size()) continue;
      const std::string longer = *fields[i][used[i]++] + '_' + names[i];
      if (longer.size() <= kLongestName) names[i] = longer;
      grew = true;
    }
  }

  // COBOL allows the very same name twice, as long as no statement uses it.
  std::map<std::string, int> numbers;
  for (std::string& name : names) {
    int& number = numbers[name];
    if (++number == 1) continue;
    while (!counts.emplace(concat(name, '_', number), 1).second) ++number;
    name = concat(name, '_', number);
  }
  return names;
}

}  // namespace fixedwidth::importing
