#include "merge/columns.h"

#include "common/text.h"
#include "pg/catalog.h"
#include "pg/encoding.h"
#include "pg/spi.h"
#include "table/key_set.h"

extern "C" {
#include <catalog/pg_constraint.h>
}

namespace fixedwidth {
namespace {

// An expression may take the name of the field that it masks.
int loaded_field(const RecordType& type, std::string_view name) {
  const int found = type.find(name);
  if (found < 0 || type.fields[found].load) return found;
  const auto namesake = std::ranges::find_if(
      type.fields, [&](const Field& field) { return field.load && field.name == type.fields[found].name; });
  return namesake == type.fields.end() ? found : static_cast<int>(namesake - type.fields.begin());
}

std::string apply_operator(const MergeColumn& column, bool equality, const std::string& a,
                           const std::string& b) {
  return pg::call([&] {
    const Oid type = column.form.atttypid;
    const TypeCacheEntry* known = lookup_type_cache(type, equality ? TYPECACHE_EQ_OPR : TYPECACHE_GT_OPR);
    const Oid found = equality ? known->eq_opr : known->gt_opr;
    if (!OidIsValid(found)) {
      ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
              errmsg("cannot merge by column \"%s\", since values of type %s cannot be compared",
                     NameStr(column.form.attname), format_type_be(type)));
    }
    StringInfoData text;
    initStringInfo(&text);
    generate_operator_clause(&text, a.c_str(), type, found, b.c_str(), type);
    return text.data;
  });
}

int attribute_named(Relation table, const std::string& name, std::string_view key) {
  if (const int attribute = ColumnNames(RelationGetDescr(table)).find(name); attribute >= 0) return attribute;
  throw Error(sqlstate::kUndefinedColumn,
              concat("column ", quote(name), " of relation ", pg::quoted_name(RelationGetRelationName(table)),
                     " does not exist"),
              concat("The strategy \"scd2\" needs it. To use another, name that with ", quote(key), "."));
}

// Whether equal values of the column are the very same. Where a typmod pads or rounds them, they are.
bool has_equal_images(const FormData_pg_attribute& column) {
  const SqlType type(column.atttypid, column.atttypmod);
  if (type.base == NUMERICOID || type.base == BPCHAROID) {
    if (type.modifier < 0) return false;
    if (type.base == NUMERICOID) return true;
  }
  return pg::call([&] {
    const auto compared = KeySet::default_column(column.atttypid, column.attcollation);
    return compared && KeySet::has_equal_images(*compared);
  });
}

// These tell where a record came from, and not what it says.
bool is_provenance(const Field& field) {
  return field.source == Source::File || field.source == Source::Line || field.source == Source::LoadId ||
         field.source == Source::Ordinal;
}

// The versions of one day must still be told apart where `valid_from` is a date or is rounded.
Oid finest_type_for(const Layout& layout, const Field& timestamp, Oid valid_from) {
  constexpr uint32_t kLongestDate = 10;
  if (valid_from != DATEOID) return valid_from;
  const Oid own = SqlType::of_field(layout, timestamp).base;
  if (own == TIMESTAMPOID || own == TIMESTAMPTZOID) return own;
  return own == TEXTOID && (!timestamp.positioned() || timestamp.length > kLongestDate) ? TIMESTAMPOID
                                                                                        : DATEOID;
}

std::vector<int> primary_key_of(Relation table) {
  Oid constraint = InvalidOid;
  const Bitmapset* key = pg::call(get_primary_key_attnos, RelationGetRelid(table), true, &constraint);
  std::vector<int> attributes;
  for (int member = bms_next_member(key, -1); member >= 0; member = bms_next_member(key, member))
    attributes.push_back(member + FirstLowInvalidHeapAttributeNumber - 1);
  return attributes;
}

// A table may mark its current rows with a far date, which is then the column's default.
std::string open_end_of(Relation table, const MergeColumn& valid_to) {
  return pg::call([&]() -> const char* {
    Node* value = build_column_default(table, valid_to.attribute + 1);
    if (value == nullptr || contain_mutable_functions(value)) return "NULL";
    // Only in these styles does a constant read back as the same value whatever the settings.
    const int level = NewGUCNestLevel();
    sql::set_locally("DateStyle", "ISO");
    sql::set_locally("IntervalStyle", "postgres");
    sql::set_locally("extra_float_digits", "3");
    const char* text = deparse_expression(value, NIL, false, true);
    AtEOXact_GUC(true, level);
    return text;
  });
}

}  // namespace

TupleDesc describe_rows(const std::vector<MergeColumn>& columns, const std::vector<ExtraColumn>& extras,
                        bool as_in_table) {
  return pg::call([&] {
    TupleDesc rows = CreateTemplateTupleDesc(static_cast<int>(columns.size() + extras.size()));
    AttrNumber number = 0;
    for (const MergeColumn& column : columns) {
      const FormData_pg_attribute& form = column.form;
      TupleDescInitEntry(rows, ++number, as_in_table ? NameStr(form.attname) : column.staged_name.c_str(),
                         form.attisdropped ? TEXTOID : form.atttypid, form.atttypmod, 0);
      TupleDescInitEntryCollation(rows, number, form.attcollation);
    }
    for (const auto& [name, type] : extras) TupleDescInitEntry(rows, ++number, name, type, -1, 0);
    return rows;
  });
}

bool has_column(const std::vector<MergeColumn>& columns, int attribute) {
  return std::ranges::count(columns, attribute, &MergeColumn::attribute) > 0;
}

std::vector<int> attributes_of(const std::vector<MergeColumn>& columns) {
  std::vector<int> attributes(columns.size());
  std::ranges::transform(columns, attributes.begin(), &MergeColumn::attribute);
  return attributes;
}

MergeColumn::MergeColumn(TupleDesc descriptor, int attribute)
    : attribute(attribute),
      form(*TupleDescAttr(descriptor, attribute)),
      name(sql::identifier(NameStr(form.attname))),
      staged_name(concat("c", attribute)) {}

std::string MergeColumn::equal(const std::string& a, const std::string& b) const {
  return "(" + apply_operator(*this, true, a, b) + ")";
}

std::string MergeColumn::greater(const std::string& a, const std::string& b) const {
  return "(" + apply_operator(*this, false, a, b) + ")";
}

std::string MergeColumn::differs(const std::string& a, const std::string& b) const {
  const SqlType type(form.atttypid, form.atttypmod);
  const Kind kind = type.value_type().kind;
  // An operator is faster, but a type may have none, as json, or one that hides a change, as numeric.
  if (kind == Kind::Other || !(kind == Kind::Text || has_equal_images(form)))
    return concat("pg_catalog.record_image_ne(ROW(", a, "), ROW(", b, "))");
  return concat("COALESCE(NOT ", equal(a, is_text(kind) ? "(" + b + R"( COLLATE pg_catalog."C"))" : b), ", ",
                a, " IS NOT NULL OR ", b, " IS NOT NULL)");
}

std::string MergeColumn::cast(const std::string& value) const {
  const char* type = pg::call(format_type_extended, form.atttypid, form.atttypmod,
                              bits16{FORMAT_TYPE_TYPEMOD_GIVEN | FORMAT_TYPE_FORCE_QUALIFY});
  return concat("CAST(", value, " AS ", type, ")");
}

MergeColumns::MergeColumns(Relation table, const RecordType& type, const RowMaker& maker, bool whole_rows) {
  const WriteOptions& options = *type.write_options;
  const std::string place = concat("the strategy ", quote(name_of(options.strategy)));
  TupleDesc descriptor = RelationGetDescr(table);
  for (int i = 0; i < descriptor->natts; ++i) {
    const FormData_pg_attribute& column = *TupleDescAttr(descriptor, i);
    if (maker.field_of(i) >= 0 || (whole_rows && !column.attisdropped && column.attgenerated == 0))
      loaded.emplace_back(descriptor, i);
  }
  if (!options.merges()) return;
  if (loaded.empty()) throw spec_error(place, "it needs a field that is loaded");
  const auto filled_by = [&](const std::string& name, std::string_view spec_key) {
    const auto found = std::ranges::find(loaded, loaded_field(type, name), [&](const MergeColumn& column) {
      return maker.field_of(column.attribute);
    });
    if (found != loaded.end()) return *found;
    std::vector<std::string_view> names;
    for (const MergeColumn& column : loaded)
      names.push_back(type.fields[maker.field_of(column.attribute)].name);
    throw spec_error(place,
                     concat(quote(spec_key), " names ", quote(name), ", which is no field that is loaded"),
                     suggest(name, names));
  };

  if (options.strategy == Strategy::Scd2) {
    valid_from.emplace(descriptor, attribute_named(table, options.valid_from, "valid_from"));
    valid_to.emplace(descriptor, attribute_named(table, options.valid_to, "valid_to"));
    open_end = open_end_of(table, *valid_to);
    if (has_column(loaded, valid_from->attribute)) timestamp = valid_from;
  }
  if (maker.descriptor()->natts > descriptor->natts) {
    timestamp.emplace(maker.descriptor(), descriptor->natts);
  } else if (!options.timestamp.empty() &&
             (valid_from || options.strategy == Strategy::UpsertByKeyAndTimestamp)) {
    timestamp = filled_by(options.timestamp, "timestamp");
  }
  if (valid_from &&
      (has_column(loaded, valid_to->attribute) ||
       (has_column(loaded, valid_from->attribute) && timestamp->attribute != valid_from->attribute))) {
    throw spec_error(place, R"(it fills "valid_from" and "valid_to" itself, so no field can)",
                     R"(To leave a field out, set "load": false.)");
  }

  const bool by_partition = options.strategy == Strategy::OverwriteByPartition;
  for (const std::string& name : by_partition ? options.partition_by : options.key)
    key.push_back(filled_by(name, by_partition ? "partition_by" : "key"));
  if (!by_partition && key.empty()) find_key(table, place);
  // This refuses a type with no equality before the first row.
  for (const MergeColumn& column : key) column.equal("a", "b");
  if (options.upserts()) find_changing(table, type, maker);
}

void MergeColumns::find_key(Relation table, const std::string& place) {
  for (const int attribute : primary_key_of(table)) {
    // Each version of a key has its own time.
    if (valid_from && (attribute == valid_from->attribute || attribute == valid_to->attribute ||
                       (timestamp && attribute == timestamp->attribute)))
      continue;
    key.emplace_back(RelationGetDescr(table), attribute);
    if (has_column(loaded, attribute)) continue;
    throw spec_error(
        place,
        concat("no field fills ", pg::quoted_name(NameStr(key.back().form.attname)), " of the primary key"),
        R"(Name the columns that identify a record with "key".)");
  }
  if (key.empty()) throw spec_error(place, R"(it needs "key", since the target has no primary key)");
}

void MergeColumns::find_changing(Relation table, const RecordType& type, const RowMaker& maker) {
  for (const MergeColumn& column : loaded) {
    if (valid_from && timestamp && timestamp->attribute == column.attribute) continue;
    // A key that is equal may still be spelt in another way, as 1.0 and 1.00 are.
    if (has_column(key, column.attribute) &&
        (has_equal_images(column.form) ||
         !(valid_from || pg::call(has_column_privilege, RelationGetRelid(table), NameStr(column.form.attname),
                                  AclMode{ACL_UPDATE}))))
      continue;
    if (!is_provenance(type.fields[maker.field_of(column.attribute)])) compared.push_back(column);
    if (valid_from) continue;
    (column.form.attidentity == ATTRIBUTE_IDENTITY_ALWAYS ? identities : updated).push_back(column);
  }
}

std::vector<MergeColumn> MergeColumns::staged() const {
  std::vector<MergeColumn> columns = loaded;
  if (timestamp && !stores_timestamp()) columns.push_back(*timestamp);
  return columns;
}

size_t MergeColumns::position_of(int attribute) const {
  return std::ranges::find(loaded, attribute, &MergeColumn::attribute) - loaded.begin();
}

void add_timestamp_attribute(const Layout& layout, const RecordType& type, Destination& destination) {
  const WriteOptions& options = *type.write_options;
  const int field = options.strategy == Strategy::Scd2 && !options.timestamp.empty()
                        ? loaded_field(type, options.timestamp)
                        : -1;
  if (field < 0 || type.fields[field].load) return;
  TupleDesc table = destination.descriptor;
  const FormData_pg_attribute& valid_from =
      *TupleDescAttr(table, attribute_named(destination.defaults.table, options.valid_from, "valid_from"));
  const Oid finest = finest_type_for(layout, type.fields[field], SqlType(valid_from.atttypid, -1).base);
  destination.timestamp_field = field;
  destination.descriptor = pg::call([&] {
    TupleDesc longer = CreateTemplateTupleDesc(table->natts + 1);
    TupleDescInitEntry(longer, static_cast<AttrNumber>(longer->natts), NameStr(valid_from.attname), finest,
                       -1, 0);
    for (int i = 0; i < table->natts; ++i) {
      TupleDescCopyEntry(longer, static_cast<AttrNumber>(i + 1), table, static_cast<AttrNumber>(i + 1));
      // The copy has lost this, and it decides which columns a field may fill.
      TupleDescAttr(longer, i)->attgenerated = TupleDescAttr(table, i)->attgenerated;
    }
    return longer;
  });
}

}  // namespace fixedwidth
