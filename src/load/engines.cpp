#include "load/engines.h"

namespace fixedwidth {
namespace {

bool finds_row(const char* query, Oid relation) {
  SPI_connect();
  Oid type = OIDOID;
  Datum value = ObjectIdGetDatum(relation);
  const bool found =
      SPI_execute_with_args(query, 1, &type, &value, nullptr, false, 1) == SPI_OK_SELECT && SPI_processed > 0;
  SPI_finish();
  return found;
}

}  // namespace

bool is_intercepted(Relation relation) {
  return pg::call([oid = RelationGetRelid(relation)] {
    if (OidIsValid(get_extension_oid("citus", true)) &&
        finds_row("SELECT FROM pg_catalog.pg_dist_partition WHERE logicalrelid OPERATOR(pg_catalog.=) $1",
                  oid)) {
      return true;
    }
    // A chunk inherits from its hypertable.
    return OidIsValid(get_extension_oid("timescaledb", true)) &&
           finds_row(
               "SELECT FROM _timescaledb_catalog.hypertable h"
               " JOIN pg_catalog.pg_namespace n ON n.nspname OPERATOR(pg_catalog.=) h.schema_name"
               " JOIN pg_catalog.pg_class c ON c.relnamespace OPERATOR(pg_catalog.=) n.oid"
               "  AND c.relname OPERATOR(pg_catalog.=) h.table_name"
               " WHERE c.oid OPERATOR(pg_catalog.=) $1 OR EXISTS (SELECT FROM pg_catalog.pg_inherits"
               "  WHERE inhrelid OPERATOR(pg_catalog.=) $1 AND inhparent OPERATOR(pg_catalog.=) c.oid)",
               oid);
  });
}

}  // namespace fixedwidth
