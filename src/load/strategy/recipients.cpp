#include "load/strategy/recipients.h"

#include "common/text.h"
#include "load/strategy/relatives.h"
#include "server/compat.h"
#include "server/encoding.h"

namespace fixedwidth {
namespace {

// A delete of the parent's old rows could cascade to the rows that this load has just given the child.
void stage_children_of_deleters(std::vector<Recipient>& all) {
  std::vector<Oid> reached;
  for (const Recipient& recipient : all) {
    if (recipient.writing.deletes() && all.size() > 1) reached.push_back(recipient.target);
  }
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const Oid child : children_by_foreign_key(reached[i])) {
      if (std::ranges::count(reached, child) == 0) reached.push_back(child);
    }
  }
  for (Recipient& recipient : all)
    recipient.staged = recipient.staged || std::ranges::count(reached, recipient.target) > 0;
}

}  // namespace

Oid target_of(const Layout& layout, const RecordType& type, Oid call_target) {
  const bool chosen = layout.only_type >= 0 && &type == &layout.types[layout.only_type];
  if (type.skip || (layout.only_type >= 0 && !chosen)) return InvalidOid;
  if (type.target.empty() || (chosen && OidIsValid(call_target))) return call_target;
  const char* name = pg::from_utf8(type.target);
  return pg::call([&] { return RangeVarGetRelid(compat::parse_table_name(name), NoLock, false); });
}

std::string Recipient::name() const {
  const char* name = pg::call(get_rel_name, target);
  if (name == nullptr) throw Error(sqlstate::kUndefinedTable, "the target does not exist");
  return "relation " + pg::quoted_name(name);
}

Recipients::Recipients(const Layout& layout, Oid call_target) {
  for (const RecordType& type : layout.types) {
    const Oid target = target_of(layout, type, call_target);
    const auto known = std::ranges::find(all, target, &Recipient::target);
    of_type.push_back(OidIsValid(target) ? static_cast<int>(known - all.begin()) : kNone);
    if (!OidIsValid(target)) continue;
    Recipient recipient{target, target, type.writing, type.writing.upserts() || type.writing.deletes()};
    recipient.writing.strategy_given = true;
    const std::string name = recipient.name();
    if (known == all.end()) {
      all.push_back(std::move(recipient));
    } else if (known->writing != recipient.writing) {
      throw spec_error("record type " + quote(type.name),
                       concat("it shares ", name, " with a type that writes it in another way"),
                       R"(Give them the same "strategy", and the same keys that go with it.)");
    }
  }
  if (OidIsValid(call_target) && std::ranges::count(all, call_target, &Recipient::target) == 0) {
    throw Error(sqlstate::kInvalidParameter,
                "no record type goes to the call's target, since each names its own",
                "Pass NULL as the target.");
  }
  stage_children_of_deleters(all);
}

std::vector<Oid> Recipients::targets(Strategy strategy) const {
  std::vector<Oid> found;
  for (const Recipient& recipient : all) {
    if (recipient.is(strategy)) found.push_back(recipient.target);
  }
  return found;
}

}  // namespace fixedwidth
