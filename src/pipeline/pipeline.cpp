#include "pipeline/pipeline.h"

#include "common/limits.h"
#include "common/text.h"
#include "common/threads.h"
#include "input/packing.h"
#include "pipeline/hints.h"
#include "pipeline/measure.h"

namespace fixedwidth {
namespace {

// Less input than this is parsed before a thread could start.
constexpr uint64_t kWorthThreads = uint64_t{100} << 10;

// About as many records as make rows of `batch_bytes`.
size_t chunk_size_for(const ParsePlan& plan, size_t batch_bytes) {
  double growth = 2;
  for (const TypePlan& type : plan.types) {
    const size_t row =
        2 * sizeof(Row) + 6 * std::max(type.cells.size(), type.attributes.size()) + type.type->length;
    if (!type.skipped) growth = std::max(growth, static_cast<double>(row) / (type.type->length + 1));
  }
  return std::max(static_cast<size_t>(static_cast<double>(batch_bytes) / growth), batch_bytes / 32);
}

size_t memory_of(const Chunk& chunk) {
  return sizeof chunk + sizeof(Origin) + chunk.bytes.capacity() + chunk.records.capacity() * sizeof(Span);
}

// Chosen members of a compressed tar may need a temporary file, and there is only one of those at a time.
bool may_unpack_ahead(InputFile& file, const FileFormat& format) {
  const Compression compression = file.seekable() ? compression_of(file) : Compression::None;
  return compression == Compression::Zip || (compression != Compression::None && format.member.empty());
}

}  // namespace

Pipeline::Pipeline(const ParsePlan& plan, Options options)
    : plan_(plan),
      options_(std::move(options)),
      reading_options_(reading_options_of(plan, options_.chunk_bytes > 0
                                                    ? options_.chunk_bytes
                                                    : chunk_size_for(plan, options_.batch_bytes))),
      describer_(plan),
      control_totals_(plan, describer_, options_.lists_mismatches, options_.find_marks),
      parser_(plan),
      scout_(plan),
      slots_(options_.threads == 0 ? 1 : 4 + 2 * options_.threads) {
  reading_options_.checksum = options_.checksum;
  scout_.forget_parents(lineage_);
}

Pipeline::~Pipeline() {
  abandoned_ = true;
  {
    const Lock lock(mutex_);
    stopped_ = true;
  }
  work_to_do_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

// For an input, on whichever thread reads it.
void Pipeline::check_interrupts() const {
  if (on_own_thread()) return options_.check_interrupts();
  if (abandoned_) throw Error(sqlstate::kInternal, "the input is no longer wanted");
}

// A failure to open waits its turn, so that the earliest fault is the one raised.
void Pipeline::open_inputs(Lock& lock) {
  while (!inputs_ended_ && inputs_.size() <= (threads_.empty() ? 0 : kInputsAhead)) {
    std::optional<Input> input;
    std::exception_ptr failure;
    bool is_packed = false;
    lock.unlock();
    try {
      input = options_.next_input();
      is_packed = input && !threads_.empty() && may_unpack_ahead(*input->file, plan_.layout.file);
    } catch (const Error&) {
      failure = std::current_exception();
    }
    lock.lock();
    inputs_ended_ = !input || failure;
    if (failure) inputs_.emplace_back().failure = failure;
    if (inputs_ended_) return;
    input->file->check_interrupts = [this] { check_interrupts(); };
    reads_alone_ = !input->file->seekable();
    inputs_.emplace_back().reader.emplace(std::move(*input), reading_options_);
    inputs_.back().may_unpack_ahead = is_packed;
  }
}

// Signals are for the backend, so threads start with all of them blocked. Those that cannot start are done
// without.
void Pipeline::start_threads() {
  threads_.reserve(options_.threads);
  const SignalsBlocked blocked;
  try {
    for (; options_.threads > 0; --options_.threads)
      threads_.emplace_back(&Pipeline::serve, this, std::make_unique<Parser>(plan_));
  } catch (const std::exception&) {
    options_.threads = 0;
  }
}

bool Pipeline::can_read() const {
  return !stopped_ && !reading_ && read_ - consumed_ < slots_.size() && !inputs_.empty() &&
         (!inputs_.front().busy || !inputs_.front().ahead.empty());
}

// The earliest, so that no more unpackers are at work than there are threads. Null if there is none.
Pipeline::OpenInput* Pipeline::input_to_unpack_ahead() {
  if (stopped_ || bytes_ahead_ >= allowed_ahead_ || (inputs_.size() == 1 && bytes_ahead_ == 0))
    return nullptr;
  const auto found = std::ranges::find_if(
      inputs_, [](const OpenInput& input) { return input.may_unpack_ahead && !input.busy && input.reader; });
  return found == inputs_.end() ? nullptr : &*found;
}

void Pipeline::begin_batch(Batch& batch) {
  Chunk& chunk = batch.chunk;
  chunk.bytes_read += earlier_bytes_;
  batch.next_record = 0;
  batch.failure.reset();
  if (chunk.ends_file) earlier_bytes_ = chunk.bytes_read;
  if (lineage_.empty() && !plan_.counts_records) return;

  // The next chunk needs this one's last parents and ordinal before this one is parsed.
  batch.lineage = lineage_;
  batch.ordinal = scout_.ordinal();
  if (!chunk.records.empty() && (!chunk.ends_origin || plan_.counts_records)) {
    scout_.begin(*chunk.origin, chunk.bytes.view(), lineage_);
    for (size_t i = 0; i < chunk.records.size(); ++i) {
      if (!chunk.continues(i)) scout_.move_to(chunk.record(i), chunk.first_line + i);
    }
  }
  if (chunk.ends_origin) scout_.forget_parents(lineage_);
}

template <typename Step>
void Pipeline::attempt(Lock& lock, std::exception_ptr& failure, Step step) {
  lock.unlock();
  try {
    step();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
}

void Pipeline::read_chunk(Lock& lock, OpenInput& input, Chunk& chunk) {
  input.busy = true;
  attempt(lock, input.failure, [&] {
    input.reader->next(chunk);
    if (chunk.ends_file || chunk.failure) input.reader.reset();
  });
  input.busy = false;
  if (!input.failure) return;
  input.reader.reset();
  // An error of the server's, such as a cancel, cannot wait for the batches before it.
  if (on_own_thread()) std::rethrow_exception(input.failure);
}

void Pipeline::read_next(Lock& lock) {
  Slot& mine = slot(read_);
  Chunk& chunk = mine.batch.chunk;
  OpenInput& input = inputs_.front();
  reading_ = true;
  if (!input.ahead.empty()) {
    bytes_ahead_ -= memory_of(input.ahead.front());
    spare_chunks_.push_back(std::exchange(chunk, std::move(input.ahead.front())));
    input.ahead.pop_front();
  } else {
    if (input.reader) read_chunk(lock, input, chunk);
    mine.failure = input.failure;
  }
  if (!mine.failure) attempt(lock, mine.failure, [&] { begin_batch(mine.batch); });
  reading_ = false;
  ++read_;
  stopped_ = stopped_ || mine.failure || chunk.failure;
  unpacking_ = input.ahead.empty() && (input.busy || (input.reader && input.reader->unpacks()));
  if (!stopped_ && chunk.ends_file) inputs_.pop_front();
  if (can_read() || unpacking_ || reads_alone_) work_to_do_.notify_one();
  progress_.notify_one();
}

bool Pipeline::unpack_ahead(Lock& lock) {
  OpenInput* input = input_to_unpack_ahead();
  if (input == nullptr) return false;
  Chunk chunk;
  if (!spare_chunks_.empty()) {
    chunk = std::move(spare_chunks_.back());
    spare_chunks_.pop_back();
  }
  read_chunk(lock, *input, chunk);
  if (!input->failure) bytes_ahead_ += memory_of(input->ahead.emplace_back(std::move(chunk)));
  progress_.notify_one();
  return true;
}

void Pipeline::parse_next(Lock& lock, Parser& parser) {
  Slot& mine = slot(claimed_++);
  if (!mine.failure) attempt(lock, mine.failure, [&] { parser.parse(mine.batch, 2 * options_.batch_bytes); });
  mine.ready = true;
  progress_.notify_one();
}

// A chunk is best parsed at once, while it is in the cache. But only one thread can unpack, so that comes
// first.
bool Pipeline::work(Lock& lock, Parser& parser, bool may_unpack) {
  const bool can_parse = claimed_ < read_;
  if (!reads_alone_ && can_read() && (unpacking_ ? may_unpack : !can_parse)) {
    read_next(lock);
    if (!unpacking_) parse_next(lock, parser);
    return true;
  }
  if (can_parse) parse_next(lock, parser);
  return can_parse;
}

void Pipeline::serve(const std::unique_ptr<Parser>& parser) {
  Lock lock(mutex_);
  while (!stopped_) {
    if (!work(lock, *parser, true) && !unpack_ahead(lock)) work_to_do_.wait(lock);
  }
}

Batch* Pipeline::await_batch() {
  constexpr std::chrono::milliseconds kPatience(20);
  Lock lock(mutex_);
  if (current_ != nullptr) slot(consumed_++).ready = false;
  current_ = nullptr;
  for (;;) {
    open_inputs(lock);
    while (reads_alone_ && can_read() && read_ - consumed_ <= 2 * threads_.size()) read_next(lock);
    // Waking a thread costs a system call, so it waits until there is room for several batches.
    if ((!reads_alone_ && can_read() && 2 * (read_ - consumed_) <= slots_.size()) ||
        input_to_unpack_ahead() != nullptr)
      work_to_do_.notify_all();
    Slot& head = slot(consumed_);
    if (head.ready) {
      if (head.failure) std::rethrow_exception(head.failure);
      return &head.batch;
    }
    if (read_ == consumed_ && (stopped_ || inputs_.empty())) return nullptr;
    if (!work(lock, parser_, threads_.empty())) {
      allowed_ahead_ = std::min(allowed_ahead_ + 4 * reading_options_.chunk_size, options_.ahead_bytes);
      if (!unpack_ahead(lock)) progress_.wait_for(lock, kPatience);
    }
    lock.unlock();
    options_.check_interrupts();
    lock.lock();
  }
}

Batch* Pipeline::next() {
  options_.check_interrupts();
  if (current_ != nullptr && current_->failure) throw Error(*current_->failure);
  if (current_ != nullptr && !current_->exhausted()) {
    parser_.parse(*current_, 2 * options_.batch_bytes);
  } else {
    if (options_.threads > 0 && bytes_seen_ >= kWorthThreads && (!current_->chunk.ends_file || read_ > 2))
      start_threads();
    current_ = await_batch();
    if (current_ == nullptr) {
      options_.threads = 0;
      return nullptr;
    }
    bytes_seen_ += current_->chunk.bytes.size();
  }
  control_totals_.audit(*current_);
  return current_;
}

uint64_t Pipeline::count_lines(Input input) const {
  Reader reader(std::move(input), reading_options_);
  uint64_t count = 0;
  for (Chunk chunk; !chunk.ends_file && !chunk.failure;) {
    options_.check_interrupts();
    reader.next(chunk);
    count = std::max(count, chunk.first_line + chunk.records.size() - 1);
  }
  return count;
}

Error Pipeline::fatal_error(const Flaw& flaw) {
  Error error = describer_.error(current_->chunk, flaw);
  const Origin& origin = *current_->chunk.origin;
  constexpr uint64_t kCheapToRead = 64 * limits::kMegabyte;
  if (flaw.outcome != Outcome::Short || origin.stamp.size > kCheapToRead || !origin.whole) return error;

  uint64_t count = 0;
  const uint64_t give_up_at = bytes_seen_ + kCheapToRead;
  for (Batch* batch = current_; batch != nullptr && !batch->chunk.failure && bytes_seen_ < give_up_at;
       batch = next()) {
    count += std::ranges::count(batch->flaws, Outcome::Short, &Flaw::outcome);
    if (batch->exhausted() && batch->chunk.ends_origin) {
      error.detail +=
          count == 1 ? "\nIt is the only short line." : concat("\nIn all, ", count, " lines are short.");
      // Had blanks been stripped, more than one of many lines would be short.
      constexpr uint64_t kManyLines = 50;
      if (count == 1 && error.hint == kHintToPad && batch->line(batch->chunk.records.size()) > kManyLines)
        error.hint = kHintOfDamage;
      break;
    }
    batch->failure.reset();
  }
  return error;
}

}  // namespace fixedwidth
