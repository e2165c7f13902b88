#include "common/bytes.h"
#include "common/limits.h"
#include "common/text.h"
#include "input/splitter.h"

namespace fixedwidth {
namespace {

class LineSplitter final : public Splitter {
 public:
  explicit LineSplitter(const Charset& charset)
      : ends_(charset), first_(ends_.feed), second_(ends_.next_line) {}

  size_t split(const Window& window, std::vector<Span>& records) override {
    bytes_ = window.bytes;
    line_ = window.begin;
    size_t end = window.end - (window.end - line_) % ends_.width;
    // A CR at the very end may be half of a CRLF.
    if (!window.last && end > line_ && unit(end - ends_.width) == LineEnds::kReturn) end -= ends_.width;

    if (settled_ || settle(end)) {
      if (ends_.width > 1) {
        for (size_t at = line_; at < end; at += ends_.width) {
          if (unit(at) == first_ || unit(at) == second_) end_line(at, end, records);
        }
      } else if (first_ == second_) {
        scan(end, records, [c = static_cast<char>(first_)](Block block) { return block.equal(c); });
      } else {
        scan(end, records, [a = static_cast<char>(first_), b = static_cast<char>(second_)](Block block) {
          return block.equal(a) | block.equal(b);
        });
      }
    }
    if (window.end - line_ > limits::kRecordBytes + 2 * ends_.width) fail_too_long();
    if (!window.last) return line_;

    const std::string_view rest(bytes_ + line_, window.end - line_);
    const std::string_view line = ends_.without_ending(rest);
    open_ended_ =
        !line.empty() && (line.size() == rest.size() || unit(line_ + line.size()) != LineEnds::kReturn);
    if (!line.empty()) add(line_ + line.size(), records);
    return window.end;
  }

  bool open_ended() const override { return open_ended_; }
  bool settled() const override { return settled_; }

 private:
  uint32_t unit(size_t at) const { return ends_.unit_at(bytes_ + at); }

  // The first line end tells whether a CR alone ends lines.
  bool settle(size_t end) {
    for (size_t at = line_; at < end && !settled_; at += ends_.width) {
      settled_ = unit(at) == LineEnds::kReturn || ends_.is_break(unit(at));
      if (unit(at) == LineEnds::kReturn &&
          (at + ends_.width == end || !ends_.is_break(unit(at + ends_.width)))) {
        second_ = LineEnds::kReturn;
      }
    }
    return settled_;
  }

  template <typename Find>
  void scan(size_t end, std::vector<Span>& records, Find find) {
    for (size_t at = line_; at < end; at += kStride) {
      uint64_t bits = 0;
#pragma GCC unroll 4
      for (size_t i = 0; i < kStride; i += Block::kSize) bits |= uint64_t{find(Block(bytes_ + at + i))} << i;
      if (end - at < kStride) bits &= (uint64_t{1} << (end - at)) - 1;
      for (; bits != 0; bits &= bits - 1) end_line(at + std::countr_zero(bits), end, records);
    }
  }

  [[gnu::always_inline]] void end_line(size_t at, size_t end, std::vector<Span>& records) {
    const size_t width = ends_.width;
    // Of a CRLF, the LF ends the line.
    if (second_ == LineEnds::kReturn && unit(at) == second_ && at + width < end && unit(at + width) == first_)
      return;
    add(at > line_ && unit(at - width) == LineEnds::kReturn ? at - width : at, records);
    line_ = at + width;
  }

  [[gnu::always_inline]] void add(size_t end, std::vector<Span>& records) const {
    size_t size = end - line_;
    if (size > limits::kRecordBytes) fail_too_long();
    if (size == ends_.width && unit(line_) == LineEnds::kControlZ) size = 0;
    records.push_back({static_cast<uint32_t>(line_), static_cast<uint32_t>(size)});
  }

  [[noreturn]] static void fail_too_long() {
    throw FramingError(sqlstate::kLimitExceeded,
                       concat("no line end within the record length limit of ",
                              limits::kRecordBytes / limits::kMegabyte, " MB"),
                       R"(For a file without line ends, set "framing" to "fixed", "rdw" or "bdw".)");
  }

  LineEnds ends_;
  uint32_t first_;
  uint32_t second_;
  bool settled_ = false;
  bool open_ended_ = false;
  const char* bytes_ = nullptr;
  size_t line_ = 0;
};

}  // namespace

LineEnds::LineEnds(const Charset& charset)
    : feed(charset.ebcdic ? 0x25 : '\n'),
      next_line(charset.ebcdic ? 0x15 : '\n'),
      width(charset.width),
      big_endian(charset.width > 1 && !charset.encode("\n").starts_with('\n')) {}

uint32_t LineEnds::unit_at(const char* at) const {
  if (width == 1) return static_cast<uint8_t>(*at);
  if (width == 2) return big_endian ? __builtin_bswap16(load<uint16_t>(at)) : load<uint16_t>(at);
  return big_endian ? __builtin_bswap32(load<uint32_t>(at)) : load<uint32_t>(at);
}

std::string_view LineEnds::without_ending(std::string_view bytes) const {
  const auto drop = [&](uint32_t unit) {
    const bool there = !bytes.empty() && bytes.size() % width == 0 && unit_at(bytes.end() - width) == unit;
    if (there) bytes.remove_suffix(width);
    return there;
  };
  while (drop(kControlZ)) {
  }
  if (!drop(feed)) drop(next_line);
  drop(kReturn);
  return bytes;
}

std::unique_ptr<Splitter> split_lines(const Charset& charset) {
  return std::make_unique<LineSplitter>(charset);
}

}  // namespace fixedwidth
