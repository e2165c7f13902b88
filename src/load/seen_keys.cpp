#include "load/seen_keys.h"

#include <xxhash.h>

namespace fixedwidth {

Wide& SeenKeys::place_of(Wide hash) {
  auto at = static_cast<size_t>(hash);
  while (table_[at &= table_.size() - 1] != 0 && table_[at] != hash) ++at;
  return table_[at];
}

void SeenKeys::remember(Wide hash) {
  place_of(hash) = hash;
  if (++count_ < table_.size() / 4 * 3) return;
  for (const Wide known : std::exchange(table_, std::vector<Wide>(2 * table_.size()))) {
    if (known != 0) place_of(known) = known;
  }
}

Oid SeenKeys::add(Leaf& leaf, EState* estate) {
  ExprContext* context = GetPerTupleExprContext(estate);
  context->ecxt_scantuple = leaf.slot;
  row_hashes_.clear();
  for (int i = 0; i < leaf.info->ri_NumIndices; ++i) {
    Relation index = leaf.info->ri_IndexRelationDescs[i];
    IndexInfo* details = leaf.info->ri_IndexRelationInfo[i];
    if (!details->ii_Unique || !list_member_oid(leaf.unique_indexes, RelationGetRelid(index))) continue;
    if (details->ii_Predicate != NIL && details->ii_PredicateState == nullptr) {
      details->ii_PredicateState = ExecPrepareQual(details->ii_Predicate, estate);
    }
    if (!ExecQual(details->ii_PredicateState, context)) continue;

    Datum values[INDEX_MAX_KEYS];
    bool nulls[INDEX_MAX_KEYS];
    FormIndexDatum(details, leaf.slot, estate, values, nulls);
    const int keys = details->ii_NumIndexKeyAttrs;
    if (!details->ii_NullsNotDistinct && std::count(nulls, nulls + keys, true) > 0) continue;
    std::fill(nulls + keys, nulls + details->ii_NumIndexAttrs, true);
    for (int k = 0; k < keys; ++k) {
      // 1.0 and 1.00 are one key.
      if (!nulls[k] && index->rd_opcintype[k] == NUMERICOID)
        values[k] = DirectFunctionCall1(numeric_trim_scale, values[k]);
    }
    const HeapTupleData* key = heap_form_tuple(RelationGetDescr(index), values, nulls);
    const XXH128_hash_t hash = XXH3_128bits_withSeed(key->t_data, key->t_len, RelationGetRelid(index));
    if (place_of(row_hashes_.emplace_back(Wide{hash.high64 | 1} << 64 | hash.low64)) != 0)
      return RelationGetRelid(index);
  }
  for (const Wide hash : row_hashes_) remember(hash);
  return InvalidOid;
}

}  // namespace fixedwidth
