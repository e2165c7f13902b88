#include "fdw/parallel_safety.h"

extern "C" {
#include <optimizer/clauses.h>
}

namespace fixedwidth::fdw {
namespace {

// These two may longjmp.

bool has_safe_columns(TupleDesc descriptor);

// Reading a value calls its type's input function, and the checks of any domains in it.
bool is_safe_type(Oid type) {
  if (type < FirstNormalObjectId) return true;
  check_stack_depth();
  if (get_typtype(type) == TYPTYPE_DOMAIN) {
    auto* domain = static_cast<DomainConstraintRef*>(palloc0(sizeof(DomainConstraintRef)));
    InitDomainConstraintRef(type, domain, CurrentMemoryContext, false);
    for (int i = 0; i < list_length(domain->constraints); ++i) {
      Query* check = makeNode(Query);
      check->havingQual =
          reinterpret_cast<Node*>(list_nth_node(DomainConstraintState, domain->constraints, i)->check_expr);
      if (max_parallel_hazard(check) != PROPARALLEL_SAFE) return false;
    }
    return is_safe_type(getBaseType(type));
  }
  if (type_is_rowtype(type)) return has_safe_columns(lookup_rowtype_tupdesc_copy(type, -1));
  for (const Oid inner : {get_element_type(type), get_range_subtype(type), get_multirange_range(type)}) {
    if (OidIsValid(inner)) return is_safe_type(inner);
  }
  Oid input = InvalidOid;
  Oid parameter = InvalidOid;
  getTypeInputInfo(type, &input, &parameter);
  return func_parallel(input) == PROPARALLEL_SAFE;
}

bool has_safe_columns(TupleDesc descriptor) {
  for (int i = 0; i < descriptor->natts; ++i) {
    if (!is_safe_type(TupleDescAttr(descriptor, i)->atttypid)) return false;
  }
  return true;
}

}  // namespace

// Bad values are caught in subtransactions, which a parallel query cannot start.
bool is_parallel_safe(Relation table, const Layout& layout) {
  return !layout.tolerant() && !layout.has_ordinals() && pg::call(has_safe_columns, RelationGetDescr(table));
}

void plan_without_workers(PlannerInfo* root) {
  root->glob->parallelModeOK = false;
  for (; root != nullptr; root = root->parent_root) {
    for (int i = 1; i < root->simple_rel_array_size; ++i) {
      if (RelOptInfo* other = root->simple_rel_array[i]) other->consider_parallel = false;
    }
  }
}

// The executor reads the flag after its nodes have begun. A cached plan keeps the change, and rightly so.
void run_without_workers(const EState& estate) { estate.es_plannedstmt->parallelModeNeeded = false; }

}  // namespace fixedwidth::fdw
