#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "input/reader.h"
#include "pipeline/control_totals.h"
#include "pipeline/parser.h"

namespace fixedwidth {

// Reads the inputs in chunks, parses them on any thread, and hands the batches out in order, in bounded
// memory. Its methods and the callbacks run on the thread that made it, which parses too rather than wait.
// Only one thread at a time can unpack a file, so those that have nothing else to do unpack later files.
class Pipeline {
 public:
  static constexpr size_t kInputsAhead = 8;

  struct Options {
    std::function<std::optional<Input>()> next_input;
    std::function<void()> check_interrupts = [] {};
    ControlTotals::FindMarks find_marks;
    int threads = 0;
    bool checksum = false;
    bool lists_mismatches = false;           // a wrong control total is no failure
    size_t batch_bytes = size_t{512} << 10;  // about what the rows of a batch take
    size_t chunk_bytes = 0;                  // by default, what suits `batch_bytes`
    size_t ahead_bytes = size_t{64} << 20;   // the most memory for chunks that are unpacked before their turn
  };

  // `plan` must outlive the pipeline.
  Pipeline(const ParsePlan& plan, Options options);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  // Valid until the next call; null at the end. Throws the failure of the batch before.
  Batch* next();

  // The error for a flaw in the current batch, when nothing more will be read. It may read on to say more.
  Error fatal_error(const Flaw& flaw);

  // The number of the last line in the input's range.
  uint64_t count_lines(Input input) const;

  Describer& describer() { return describer_; }

 private:
  struct Slot {
    Batch batch;
    bool ready = false;
    std::exception_ptr failure;
  };

  // An input that has not been read to its end, or one that could not be opened.
  struct OpenInput {
    bool may_unpack_ahead = false;
    std::deque<Chunk> ahead;
    bool busy = false;             // a thread is reading it, and no other may touch the members below
    std::optional<Reader> reader;  // until it has given its last chunk
    std::exception_ptr failure;    // follows the chunks in `ahead`
  };

  using Lock = std::unique_lock<std::mutex>;

  Slot& slot(uint64_t number) { return slots_[number % slots_.size()]; }
  void open_inputs(Lock& lock);
  void start_threads();
  bool can_read() const;
  OpenInput* input_to_unpack_ahead();
  bool work(Lock& lock, Parser& parser, bool may_unpack);
  void read_chunk(Lock& lock, OpenInput& input, Chunk& chunk);
  void read_next(Lock& lock);
  bool unpack_ahead(Lock& lock);
  void parse_next(Lock& lock, Parser& parser);
  template <typename Step>
  static void attempt(Lock& lock, std::exception_ptr& failure, Step step);
  void begin_batch(Batch& batch);
  void check_interrupts() const;
  bool on_own_thread() const { return std::this_thread::get_id() == own_thread_; }
  void serve(const std::unique_ptr<Parser>& parser);
  Batch* await_batch();

  const ParsePlan& plan_;
  Options options_;
  Reader::Options reading_options_;
  Describer describer_;
  ControlTotals control_totals_;
  Parser parser_;
  Batch* current_ = nullptr;
  uint64_t bytes_seen_ = 0;
  std::vector<std::thread> threads_;
  const std::thread::id own_thread_ = std::this_thread::get_id();
  std::atomic<bool> abandoned_ = false;

  // For the one thread that is filling a slot.
  Cursor scout_;
  Lineage lineage_;
  uint64_t earlier_bytes_ = 0;

  std::mutex mutex_;
  std::condition_variable work_to_do_;
  std::condition_variable progress_;
  std::vector<Slot> slots_;
  std::deque<OpenInput> inputs_;  // the first is the one that fills the slots
  std::vector<Chunk> spare_chunks_;
  size_t bytes_ahead_ = 0;
  size_t allowed_ahead_ = 0;  // grows while the consumer waits, so a slow consumer costs no memory
  // Counts of batches.
  uint64_t read_ = 0;
  uint64_t claimed_ = 0;  // for parsing
  uint64_t consumed_ = 0;
  bool unpacking_ = false;  // the slots wait for an unpacker
  bool reading_ = false;
  bool reads_alone_ = false;  // the input is a byte source, which no other thread may touch
  bool inputs_ended_ = false;
  bool stopped_ = false;  // nothing more is to be read
};

}  // namespace fixedwidth
