#include "layout/writing.h"

#include "common/text.h"

namespace fixedwidth {
namespace {

const std::initializer_list<std::string_view> kStrategies = {"append",
                                                             "overwrite",
                                                             "swap",
                                                             "attach",
                                                             "overwrite_by_partition",
                                                             "upsert_by_key",
                                                             "upsert_by_key_and_timestamp",
                                                             "delete_then_insert",
                                                             "scd2"};

NewPartition::Values read_bound(Keys& keys, std::string_view key) {
  NewPartition::Values values;
  for (const SpecNode& item : keys.list(key)) {
    if (item.kind != SpecNode::Kind::Null && item.kind != SpecNode::Kind::Scalar)
      throw keys.error(quote(key) + " takes a list of values");
    values.push_back(item.kind == SpecNode::Kind::Null ? std::nullopt : std::optional(item.text));
  }
  return values;
}

NewPartition read_partition(const SpecNode& node) {
  Keys keys(node, R"("partition")");
  NewPartition partition;
  set_if(partition.name, keys.text("name"));
  const SpecNode* given = keys.node("bounds");
  keys.refuse_unknown();
  if (partition.name.empty() || given == nullptr) throw keys.error(R"(it needs "name" and "bounds")");

  Keys bounds(*given, R"("bounds")");
  partition.from = read_bound(bounds, "from");
  partition.to = read_bound(bounds, "to");
  partition.in = read_bound(bounds, "in");
  bounds.refuse_unknown();
  if (partition.from.empty() != partition.to.empty() || partition.from.empty() == partition.in.empty())
    throw bounds.error(R"(it needs either "from" and "to", or "in")");
  return partition;
}

void read_partition_by(Keys& keys, Writing& writing) {
  const SpecNode* node = keys.node("partition_by");
  if (node == nullptr) return;
  // In a list, it is the name of a column.
  writing.whole_partitions = equal_ignoring_case(node->text, "partitions");
  writing.partition_by.clear();
  if (!writing.whole_partitions) set_if(writing.partition_by, keys.texts("partition_by"));
}

}  // namespace

std::string_view name_of(Strategy strategy) { return kStrategies.begin()[static_cast<size_t>(strategy)]; }

void read_writing(Keys& keys, Writing& writing) {
  const auto strategy = keys.keyword<Strategy>("strategy", kStrategies);
  set_if(writing.strategy, strategy);
  writing.strategy_given = writing.strategy_given || strategy;
  set_if(writing.indexes, keys.keyword<Indexing>("indexes", {"auto", "rebuild", "maintain"}));
  set_if(writing.freeze, keys.boolean("freeze"));
  set_if(writing.min_rows, keys.integer("min_rows", 0, INT64_MAX));
  set_if(writing.key, keys.texts("key"));
  set_if(writing.timestamp, keys.text("timestamp"));
  set_if(writing.valid_from, keys.text("valid_from"));
  set_if(writing.valid_to, keys.text("valid_to"));
  read_partition_by(keys, writing);
  if (const SpecNode* node = keys.node("partition")) writing.partition = read_partition(*node);
}

void check_writing(const Writing& writing, const Keys& keys) {
  const auto relate = [&](Strategy strategy, std::string_view key, bool given, bool needed) {
    if (needed && !given && writing.strategy == strategy)
      throw keys.error(concat("the strategy ", quote(name_of(strategy)), " needs ", quote(key)));
    // Else a forgotten strategy would append the rows that were meant to replace others.
    if (given && !writing.strategy_given) {
      throw keys.error(concat(quote(key), R"( needs a "strategy")"),
                       concat("Add one that uses it, such as ", quote(name_of(strategy)), "."));
    }
  };
  relate(Strategy::UpsertByKey, "key", !writing.key.empty(), false);
  relate(Strategy::UpsertByKeyAndTimestamp, "timestamp", !writing.timestamp.empty(), true);
  relate(Strategy::Attach, "partition", writing.partition.has_value(), true);
  relate(Strategy::OverwriteByPartition, "partition_by",
         writing.whole_partitions || !writing.partition_by.empty(), true);
}

}  // namespace fixedwidth
