#include "fdw/file_filter.h"

#include "input/reader.h"
#include "pg/zones.h"
#include "pipeline/plan.h"
#include "rows/row_source.h"
#include "spec/columns.h"

extern "C" {
#include <optimizer/clauses.h>
}

namespace fixedwidth::fdw {

FileFilter::FileFilter(List* clauses, const RowMaker& maker, const Layout& layout, ScanState* node)
    : pattern_(compile_pattern(layout.file.file_pattern, "", "file_pattern")) {
  const RecordType& type = layout.types[RowSource::type_to_read(layout)];
  Bitmapset* of_name = nullptr;
  for (int attribute = 0; attribute < maker.descriptor()->natts; ++attribute) {
    if (maker.field_of(attribute) < 0) continue;
    const Field& field = type.fields[maker.field_of(attribute)];
    const SqlType& column = maker.type_of(maker.field_of(attribute));
    if ((field.source != Source::File && field.source != Source::FileGroup) || !field.when.empty() ||
        column.has_checks())
      continue;
    const std::string place = place_of(type, field);
    columns_.push_back({attribute, &column, Decoder(field, column.value_type(), server_locale(), place),
                        field.source == Source::File ? 0 : file_group_of(pattern_, field, place)});
    of_name = pg::call(bms_add_member, of_name, attribute + 1 - FirstLowInvalidHeapAttributeNumber);
  }
  if (columns_.empty() || layout.has_ordinals()) return;

  pg::call([&] {
    for (int i = 0; i < list_length(clauses); ++i) {
      auto* clause = static_cast<Node*>(list_nth(clauses, i));
      Bitmapset* read = nullptr;
      pull_varattnos(clause, reinterpret_cast<::Scan*>(node->ps.plan)->scanrelid, &read);
      // A function that is not leakproof must not see what an earlier clause, such as a security barrier's,
      // hides.
      const bool may_go_first = i == list_length(clauses_) || !contain_leaked_vars(clause);
      if (bms_is_subset(read, of_name) && may_go_first && !contain_volatile_functions(clause) &&
          !contain_subplans(clause)) {
        clauses_ = lappend(clauses_, clause);
      }
    }
    test_ = ExecInitQual(clauses_, &node->ps);
    // Nothing is registered with the executor, since a scan may be bound many times in one query.
    context_ = CreateStandaloneExprContext();
    context_->ecxt_param_exec_vals = node->ps.state->es_param_exec_vals;
    context_->ecxt_param_list_info = node->ps.state->es_param_list_info;
    context_->ecxt_scantuple =
        MakeSingleTupleTableSlot(CreateTupleDescCopy(maker.descriptor()), &TTSOpsHeapTuple);
  });
}

bool FileFilter::passes(const std::string& path) {
  if (clauses_ == NIL) return true;
  const auto groups = pattern_ ? match_file_name(*pattern_, path) : std::nullopt;
  if (pattern_ && !groups) return true;
  ResetExprContext(context_);
  TupleTableSlot* slot = ExecStoreAllNullTuple(context_->ecxt_scantuple);
  for (const Column& column : columns_) {
    const Buffer text(column.group == 0 ? path : (*groups)[column.group].value_or(""));
    Value value;
    const Outcome outcome = column.decoder.decode(text.view(), scratch_, value);
    if (outcome > Outcome::Null) return true;
    slot->tts_isnull[column.attribute] = outcome == Outcome::Null;
    if (outcome == Outcome::Value)
      slot->tts_values[column.attribute] = column.type->datum(value, context_->ecxt_per_tuple_memory);
  }
  return pg::call([&] { return ExecQual(test_, context_); });
}

}  // namespace fixedwidth::fdw
