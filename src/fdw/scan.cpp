#include "fdw/scan.h"

#include "common/text.h"
#include "fdw/parallel_safety.h"
#include "fdw/planning.h"
#include "fdw/reader_rights.h"
#include "pg/encoding.h"
#include "pg/settings.h"

extern "C" {
#include <access/parallel.h>
}

namespace fixedwidth::fdw {
namespace {

// To bind again takes longer than to rescan a small file, so this many scans may stay bound while idle.
constexpr size_t kIdleBindings = 16;

// The scans of this backend that are bound, the oldest first.
std::vector<TableScan*>& bound_scans() {
  static std::vector<TableScan*> scans;
  return scans;
}

const ForeignScan& plan_of(const ForeignScanState* node) { return *castNode(ForeignScan, node->ss.ps.plan); }

void explain_clauses(const char* label, List* clauses, ForeignScanState* node, ExplainState* state) {
  if (clauses == NIL) return;
  List* context = set_deparse_context_plan(state->deparse_cxt, node->ss.ps.plan, NIL);
  ExplainPropertyText(
      label, deparse_expression(reinterpret_cast<Node*>(make_ands_explicit(clauses)), context, false, false),
      state);
}

}  // namespace

std::vector<Destination> destinations_of(Relation table, const Layout& layout, std::vector<bool> needed) {
  Destination wanted;
  wanted.descriptor = RelationGetDescr(table);
  wanted.name = "foreign table " + pg::quoted_name(RelationGetRelationName(table));
  wanted.needed = std::move(needed);
  return RowSource::destinations(layout, wanted);
}

void number_lines_of_ranges(RowSource& rows, const Files& files) {
  rows.pipeline()->describer().lines_before = [&](const Origin& origin) {
    return rows.pipeline()->count_lines({files.open(origin.number), origin.number, {0, origin.lines_from}});
  };
}

TableScan::BoundTable::BoundTable(ForeignScanState* node)
    : definition(node->ss.ss_currentRelation),
      destinations(destinations_of(
          node->ss.ss_currentRelation, definition.layout,
          needed_by(plan_of(node), RelationGetNumberOfAttributes(node->ss.ss_currentRelation)))),
      unfiltered(definition.layout, destinations),
      file_filter(node->ss.ps.plan->qual, maker(), definition.layout, &node->ss) {
  // "reject_limit" counts all the records, so none may be dropped unseen.
  const Layout& layout = definition.layout;
  List* clauses = layout.tolerant() && layout.reject_limit ? NIL : node->ss.ps.plan->qual;
  for (int i = 0; i < list_length(clauses); ++i) {
    auto* clause = static_cast<Expr*>(list_nth(clauses, i));
    if (list_member_ptr(file_filter.clauses(), clause)) continue;
    if (auto one = PushedClause::of(clause, maker(), layout, &node->ss.ps)) pushed.push_back(std::move(*one));
  }
}

TableScan::TableScan(ForeignScanState* node)
    : node_(node), binding_context_(pg::call([] {
        return AllocSetContextCreate(CurrentMemoryContext, "fixedwidth scan", ALLOCSET_START_SMALL_SIZES);
      })) {
  if (!allows_workers(plan_of(node))) run_without_workers(*node->ss.ps.state);
}

TableScan::~TableScan() { std::erase(bound_scans(), this); }

TableScan::BoundTable& TableScan::bound() {
  if (bound_) return *bound_;
  release_idle_scans();
  MemoryContext caller = MemoryContextSwitchTo(binding_context_);
  pass_context_ = pg::new_context();
  bound_ = std::make_unique<BoundTable>(node_);
  MemoryContextSwitchTo(caller);
  bound_scans().push_back(this);
  return *bound_;
}

void TableScan::unbind() {
  std::erase(bound_scans(), this);
  bound_.reset();
  MemoryContextReset(binding_context_);
}

// A pass that was left midway, as under EXISTS or LIMIT, is known to be over once its parameters change. The
// executor would say so only when it came back to that scan.
void TableScan::release_idle_scans() {
  size_t idle = 0;
  const std::vector<TableScan*> newest_first(bound_scans().rbegin(), bound_scans().rend());
  for (TableScan* other : newest_first) {
    if (other == this || other->busy_ || other->node_->ss.ps.state != node_->ss.ps.state) continue;
    if (other->node_->ss.ps.chgParam != nullptr) other->end_pass();
    if (!other->rows_ && ++idle > kIdleBindings) other->unbind();
  }
}

const Files& TableScan::files() {
  if (files_) return *files_;
  const Definition& definition = bound().definition;
  if (parallel_state_ == nullptr) return files_.emplace(definition.files());
  return files_.emplace(definition.filename, FileRights::of_foreign_table(definition.owner),
                        parallel_state_->entries());
}

void TableScan::start_pass() {
  release_idle_scans();
  BoundTable& table = *bound_;
  const Layout& layout = table.definition.layout;
  // The operands may be parameters, which differ from one pass to the next.
  if (!table.pushed.empty()) {
    filtered_ = std::make_unique<BoundSpec>(layout, table.destinations, 0, [&](std::deque<RowMaker>& makers) {
      std::vector<Condition>& conditions = makers[RowSource::type_to_read(layout)].binding.conditions;
      for (const PushedClause& clause : table.pushed) clause.add_to(conditions, node_->ss.ps.ps_ExprContext);
    });
  }
  Pipeline::Options options;
  // The cores are for the other processes of a parallel query.
  options.threads = parallel_state_ != nullptr || IsParallelWorker() ? 0 : settings::threads;
  options.next_input = [this] { return next_input(); };
  options.find_marks = [this, &table, threads = options.threads] {
    if (!table.marks) table.marks = find_marks(*table.unfiltered.plan, files(), threads);
    return *table.marks;
  };
  next_file_ = 0;
  collected_ = {};
  rows_ = std::make_unique<RowSource>(filtered_ ? *filtered_ : table.unfiltered, files(), options);
  number_lines_of_ranges(*rows_, files());
  hide_unselectable(node_->ss.ss_currentRelation, table.maker(), rows_->pipeline()->describer());
}

std::optional<Input> TableScan::next_input() {
  while (!detached_) {
    pg::check_interrupts();
    const auto share = parallel_state_ != nullptr ? parallel_state_->claim()
                                                  : ParallelScanState::Share{next_file_++, Range()};
    if (!share || share->file >= files_->entries.size()) break;
    const Files::Entry& entry = files_->entries[share->file];
    if (!bound_->file_filter.passes(pg::to_utf8_loosely(entry.path))) {
      if (share->range.begin == 0) ++files_skipped_;
      continue;
    }
    Input input{files_->open(share->file), share->file, share->range};
    // The ranges must be those of one and the same file.
    if (!share->range.whole()) input.file->check_unchanged(entry.stamp);
    return input;
  }
  return std::nullopt;
}

bool TableScan::next(TupleTableSlot* slot) {
  if (exhausted_) return false;
  // An operand of a clause may run a subquery, whose scans must not take this one for idle.
  busy_ = true;
  bound();
  MemoryContext caller = MemoryContextSwitchTo(pass_context_);
  if (!rows_) start_pass();
  exhausted_ = !rows_->next(slot->tts_values, slot->tts_isnull);
  MemoryContextSwitchTo(caller);
  if (exhausted_) end_pass();
  busy_ = false;
  return !exhausted_;
}

void TableScan::collect_counts() {
  if (!rows_) return;
  const RowSource::Counts now = rows_->counts();
  counts_.read += now.read - collected_.read;
  counts_.skipped += now.skipped - collected_.skipped;
  counts_.rejected += now.rejected - collected_.rejected;
  collected_ = now;
  if (parallel_state_ == nullptr) return;
  parallel_state_->records_read += std::exchange(counts_.read, 0);
  parallel_state_->records_skipped += std::exchange(counts_.skipped, 0);
  parallel_state_->files_skipped += std::exchange(files_skipped_, 0);
}

void TableScan::rewind() {
  end_pass();
  exhausted_ = false;
}

void TableScan::end_pass() {
  if (!rows_) return;
  collect_counts();
  // Every pass meets the same bad records.
  if (!std::exchange(reported_, true)) rows_->report();
  rows_.reset();
  filtered_.reset();
  MemoryContextReset(pass_context_);
}

void TableScan::lead(void* shared) {
  parallel_state_ = new (shared) ParallelScanState(files(), reads_in_ranges(*bound().unfiltered.plan));
  detached_ = false;
}

// The shared memory is about to go.
void TableScan::detach_parallel_state() {
  if (parallel_state_ == nullptr) return;
  collect_counts();
  if (!IsParallelWorker()) {
    counts_.read += parallel_state_->records_read;
    counts_.skipped += parallel_state_->records_skipped;
    files_skipped_ += parallel_state_->files_skipped;
  }
  parallel_state_ = nullptr;
  detached_ = true;
}

void TableScan::explain(ExplainState* state) {
  collect_counts();
  const BoundTable& table = bound();
  const Definition& definition = table.definition;
  if (!files_) files_.emplace(definition.files_if_any());
  const RowMaker& maker = table.maker();
  const std::vector<bool>& needed = table.destinations[RowSource::type_to_read(definition.layout)].needed;
  const auto count = [&](const char* label, uint64_t number, const char* unit = nullptr) {
    ExplainPropertyUInteger(label, unit, number, state);
  };
  pg::call([&] {
    ExplainPropertyText("Foreign File", definition.filename.c_str(), state);
    count("Files", files_->entries.size());
    if (state->costs) count("Foreign File Size", files_->total_size(), "b");

    List* columns = NIL;
    for (int i = 0; i < maker.descriptor()->natts; ++i) {
      if (maker.field_of(i) < 0 || !(needed.empty() || needed[i])) continue;
      columns = lappend(
          columns,
          const_cast<char*>(quote_identifier(NameStr(TupleDescAttr(maker.descriptor(), i)->attname))));
    }
    if (columns == NIL && state->format == EXPLAIN_FORMAT_TEXT) columns = lappend(NIL, pstrdup("(none)"));
    ExplainPropertyList("Columns Decoded", columns, state);
    List* clauses = NIL;
    for (const PushedClause& pushed : table.pushed) clauses = lappend(clauses, pushed.clause());
    explain_clauses("File Conditions", table.file_filter.clauses(), node_, state);
    explain_clauses("Pushed Conditions", clauses, node_, state);

    if (!state->analyze) return;
    if (table.file_filter.clauses() != NIL) count("Files Skipped", files_skipped_);
    count("Records Read", counts_.read);
    count("Records Skipped", counts_.skipped);
    if (definition.layout.tolerant()) count("Records Rejected", counts_.rejected);
  });
}

}  // namespace fixedwidth::fdw
