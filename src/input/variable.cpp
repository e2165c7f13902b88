// IBM's variable-length records: each follows a record descriptor word, and may lie in a block with its own.

#include "common/bytes.h"
#include "common/text.h"
#include "input/splitter.h"

namespace fixedwidth {
namespace {

constexpr size_t kWord = 4;

std::string keys_for(Framing framing, Descriptors descriptors) {
  return concat(R"("framing": ")", framing == Framing::Bdw ? "bdw" : "rdw", R"(", "rdw": {"byte_order": ")",
                descriptors.byte_order == ByteOrder::Big ? "big" : "little", R"(", "counts_itself": )",
                descriptors.counts_itself ? "true" : "false", "}");
}

class VariableSplitter final : public Splitter {
 public:
  VariableSplitter(Framing framing, Descriptors descriptors) : framing_(framing), descriptors_(descriptors) {}

  // The wrong convention yields some wrong records before it fails; this says so first.
  void check_head(const Window& head) const override {
    std::vector<Span> records;
    try {
      VariableSplitter(framing_, descriptors_).split(head, records);
    } catch (FramingError& error) {
      const std::string keys = fitting_descriptors(head);
      if (keys.empty()) return;
      error.hint = concat("The descriptors fit ", keys, ".");
      throw;
    }
  }

  size_t split(const Window& window, std::vector<Span>& records) override {
    size_t at = window.begin;
    while (window.end - at >= kWord) {
      const bool block = framing_ == Framing::Bdw && block_left_ == 0;
      const int64_t length = payload(window.bytes + at, block);
      const bool overruns = framing_ == Framing::Bdw && !block && length + int64_t{kWord} > block_left_;
      if (length < 0 || overruns)
        fail(window, at, block ? "is no block descriptor" : "is no record descriptor");
      if (block) {
        block_left_ = length;
        at += kWord;
        continue;
      }
      if (window.end - at - kWord < static_cast<size_t>(length)) break;
      records.push_back({static_cast<uint32_t>(at + kWord), static_cast<uint32_t>(length)});
      at += kWord + length;
      if (framing_ == Framing::Bdw) block_left_ -= length + int64_t{kWord};
    }
    if (window.last && (at < window.end || block_left_ > 0))
      fail(window, at, "reaches past the end of the input");
    return at;
  }

 private:
  // The bytes that follow the descriptor; negative when it is none.
  int64_t payload(const char* word, bool block) const {
    const uint16_t front = load<uint16_t>(word);
    const uint16_t back = load<uint16_t>(word + 2);
    const uint32_t whole = __builtin_bswap32(load<uint32_t>(word));
    constexpr uint32_t kLargeBlock = 1U << 31;
    int64_t length = -1;
    if (descriptors_.byte_order == ByteOrder::Little) {
      if (front == 0 || back == 0) length = front | back;
    } else if (block && (whole & kLargeBlock) != 0) {
      length = whole & ~kLargeBlock;
    } else if (back == 0) {
      length = __builtin_bswap16(front);
    }
    return length - (descriptors_.counts_itself ? int64_t{kWord} : 0);
  }

  [[noreturn]] static void fail(const Window& window, size_t at, std::string_view problem) {
    throw FramingError(
        sqlstate::kBadFileFormat,
        concat("at offset ", window.offset + at, ", ",
               at < window.end ? hex({window.bytes + at, std::min(kWord, window.end - at)}) : "the block",
               " ", problem),
        R"(The file may be cut off, hold spanned records, or have lost its descriptors in transfer. )"
        R"(Check "framing", and "byte_order" and "counts_itself" in "rdw".)");
  }

  Framing framing_;
  Descriptors descriptors_;
  int64_t block_left_ = 0;
};

}  // namespace

std::unique_ptr<Splitter> split_variable(Framing framing, Descriptors descriptors) {
  return std::make_unique<VariableSplitter>(framing, descriptors);
}

std::string fitting_descriptors(const Splitter::Window& head) {
  // Blocks come first, since they also pass for records.
  for (const Framing framing : {Framing::Bdw, Framing::Rdw}) {
    for (const ByteOrder order : {ByteOrder::Big, ByteOrder::Little}) {
      for (const bool counts_itself : {true, false}) {
        std::vector<Span> records;
        try {
          VariableSplitter(framing, {order, counts_itself}).split(head, records);
        } catch (const FramingError&) {
          records.clear();
        }
        if (records.size() >= (head.last ? 1 : 2)) return keys_for(framing, {order, counts_itself});
      }
    }
  }
  return {};
}

}  // namespace fixedwidth
