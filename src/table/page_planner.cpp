#include "table/page_planner.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "pg/compat.h"

extern "C" {
#include <access/heaptoast.h>
#include <access/hio.h>
}

namespace fixedwidth {
namespace {

constexpr size_t kFewestPages = 3;

size_t free_space_in(::Buffer buffer) {
  using ::Block;
  LockBuffer(buffer, BUFFER_LOCK_SHARE);
  const size_t space = PageGetExactFreeSpace(BufferGetPage(buffer));
  LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
  return space;
}

bool allocate_blocks(Relation relation, BlockNumber first, BlockNumber count) {
  char* path = compat::path_of(relation);
  char* segment = first < RELSEG_SIZE ? pstrdup(path) : psprintf("%s.%u", path, first / RELSEG_SIZE);
  const int file = OpenTransientFile(segment, O_WRONLY | PG_BINARY);
  pfree(segment);
  pfree(path);
  if (file < 0) return false;
  pgstat_report_wait_start(WAIT_EVENT_DATA_FILE_EXTEND);
  // Btrfs would stop compressing the file.
  struct statfs system {};
  const bool done = fstatfs(file, &system) == 0 && system.f_type != BTRFS_SUPER_MAGIC &&
                    fallocate(file, 0, off_t{BLCKSZ} * (first % RELSEG_SIZE), off_t{BLCKSZ} * count) == 0;
  pgstat_report_wait_end();
  CloseTransientFile(file);
  return done;
}

}  // namespace

PagePlan plan_pages(Relation relation, BulkInsertState bulk, std::span<PendingRow* const> rows) {
  PagePlan plan;
  if (bulk == nullptr || !BufferIsValid(bulk->current_buf)) return plan;
  const size_t reserved = RelationGetTargetPageFreeSpace(relation, HEAP_DEFAULT_FILLFACTOR);
  auto next = rows.begin();
  const auto fill = [&](size_t space, ptrdiff_t at_least) {
    const auto first = next;
    // The size of a row that will be toasted is not known yet.
    for (; next != rows.end() && (*next)->tuple.t_len <= TOAST_TUPLE_THRESHOLD; ++next) {
      const size_t size = MAXALIGN((*next)->tuple.t_len) + sizeof(ItemIdData);
      if (size + reserved > space && next - first >= at_least) break;
      space -= size;
    }
    return static_cast<uint16_t>(next - first);
  };
  plan.on_current_page = fill(free_space_in(bulk->current_buf), 0);
  while (plan.pages < PagePlan::kMostPages &&
         (plan.on_new_page[plan.pages] = fill(BLCKSZ - SizeOfPageHeaderData, 1)) > 0)
    ++plan.pages;
  return plan.pages < kFewestPages ? PagePlan() : plan;
}

std::optional<std::pair<BlockNumber, BlockNumber>> add_pages(Relation relation, BulkInsertState bulk,
                                                             size_t count) {
  LockRelationForExtension(relation, ExclusiveLock);
  const BlockNumber first = RelationGetNumberOfBlocks(relation);
  // Only the server starts a segment, and checks the limit on a table's size.
  count =
      std::min<size_t>({count, (RELSEG_SIZE - first % RELSEG_SIZE) % RELSEG_SIZE, MaxBlockNumber - first});
  // The buffers come first, since another backend may use a page as soon as the file has it.
  for (BlockNumber block = first; block < first + count; ++block)
    UnlockReleaseBuffer(ReadBufferExtended(relation, MAIN_FORKNUM, block, RBM_ZERO_AND_LOCK, bulk->strategy));
  const bool failed = count > 0 && !allocate_blocks(relation, first, count);
  UnlockRelationForExtension(relation, ExclusiveLock);
  if (failed) return std::nullopt;
  return {{first, first + count}};
}

}  // namespace fixedwidth
