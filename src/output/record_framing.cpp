#include "output/record_framing.h"

#include "common/text.h"
#include "output/refusals.h"

namespace fixedwidth {
namespace {

// The largest block that z/OS writes to a disk, with its descriptor.
constexpr size_t kBlockBytes = 32'760;

}  // namespace

class RecordFraming::BlockSink final : public Sink {
 public:
  BlockSink(const RecordFraming& framing, Sink& next) : framing_(framing), next_(next) {}

  void write(std::string_view bytes) override {
    pending_.append(bytes);
    const size_t descriptor = framing_.descriptor_size_;
    size_t start = 0;
    while (scanned_ + descriptor <= pending_.size()) {
      const size_t size = framing_.framed_size(pending_.data() + scanned_);
      if (scanned_ > start && descriptor + scanned_ - start + size > kBlockBytes) {
        write_block(std::string_view(pending_).substr(start, scanned_ - start));
        start = scanned_;
      }
      scanned_ += size;
    }
    pending_.erase(0, start);
    scanned_ -= start;
  }

  void finish() override {
    if (!pending_.empty()) write_block(pending_);
    next_.finish();
  }

 private:
  void write_block(std::string_view records) {
    block_.resize(framing_.descriptor_size_);
    framing_.put_descriptor(records.size(), block_.data());
    block_.append(records);
    next_.write(block_.view());
  }

  const RecordFraming& framing_;
  Sink& next_;
  std::string pending_;
  size_t scanned_ = 0;  // where the next record starts in `pending_`
  Buffer block_;
};

RecordFraming::RecordFraming(const Layout& layout, const TargetCharset& charset)
    : layout_(layout), charset_(charset) {
  const FileFormat& file = layout.file;
  if (file.framing == Framing::Lines) {
    constexpr std::array<std::string_view, 4> kLineEnds = {"\n", "\r\n", "\r", "\u0085"};
    constexpr std::array<std::string_view, 4> kEbcdicLineEnds = {"\x25", "\x0D\x25", "\x0D", "\x15"};
    const auto index = static_cast<size_t>(file.line_end);
    line_end_.assign(charset.file().ebcdic ? std::string(kEbcdicLineEnds[index])
                                           : charset.file().encode(kLineEnds[index]));
    if (line_end_.size() == 0) throw not_writable("line_end", "the encoding lacks that character");
  } else if (file.framing != Framing::Fixed) {
    descriptor_size_ = file.descriptors.size > 0 ? file.descriptors.size : 4;
    longest_ = (file.descriptors.size == 4 ? UINT32_MAX : UINT16_MAX) -
               (file.descriptors.counts_itself ? descriptor_size_ : 0);
  }
  if (charset.file().needs_byte_order && (descriptor_size_ > 0 || !layout.text_only()))
    throw not_writable("encoding", "this file cannot start with a byte order mark",
                       R"(Add "LE" or "BE" to the encoding's name.)");
  if (file.unit != Unit::Bytes && charset.file().form != Charset::Form::SingleByte && !layout.text_only())
    throw not_writable("unit", "a binary field holds no characters to count", R"(Set "unit" to "bytes".)");
  if (file.block_records > 0) filler();
}

void RecordFraming::put_descriptor(size_t length, char* to) const {
  const Descriptors& form = layout_.file.descriptors;
  if (length > longest_) {
    throw Error(sqlstate::kLimitExceeded,
                concat("the record takes ", length, " bytes, but a descriptor allows ", longest_));
  }
  const size_t size = form.size == 4 ? 4 : 2;
  std::array<char, 4> bytes{};
  store<uint32_t>(bytes.data(), length + (form.counts_itself ? descriptor_size_ : 0));
  if (form.byte_order == ByteOrder::Big) std::reverse(bytes.begin(), bytes.begin() + size);
  std::copy_n(bytes.begin(), descriptor_size_, to);
}

size_t RecordFraming::framed_size(const char* descriptor) const {
  const Descriptors& form = layout_.file.descriptors;
  const size_t size = form.size == 4 ? 4 : 2;
  size_t length = 0;
  for (size_t i = 0; i < size; ++i)
    length =
        length << 8 | static_cast<uint8_t>(descriptor[form.byte_order == ByteOrder::Big ? i : size - 1 - i]);
  return length + (form.counts_itself ? 0 : descriptor_size_);
}

std::string RecordFraming::file_start() const {
  return charset_.file().needs_byte_order ? charset_.file().encode(kByteOrderMark) : std::string();
}

bool RecordFraming::mark_is_ambiguous() const {
  return !charset_.file().needs_byte_order && !charset_.file().ebcdic && descriptor_size_ == 0 &&
         layout_.text_only();
}

Buffer RecordFraming::filler() const {
  std::string record;
  try {
    charset_.pad(record, layout_.file.block_fill,
                 std::ranges::max(layout_.types, {}, &RecordType::length).length);
  } catch (const Error& error) {
    throw not_writable("block", R"(its "fill" )" + error.message);
  }
  Buffer framed;
  framed.resize(descriptor_size_);
  framed.append(charset_.converts_records() ? charset_.file().encode(record) : record);
  frame(framed, 0);
  return framed;
}

uint64_t RecordFraming::fillers_after(uint64_t records) const {
  const uint64_t block = std::max<uint64_t>(layout_.file.block_records, 1);
  return (block - records % block) % block;
}

std::unique_ptr<Sink> RecordFraming::blocks(Sink& next) const {
  return layout_.file.framing == Framing::Bdw ? std::make_unique<BlockSink>(*this, next) : nullptr;
}

}  // namespace fixedwidth
