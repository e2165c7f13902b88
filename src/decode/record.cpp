#include "decode/record.h"

#include <unicode/utf8.h>

#include "common/text.h"
#include "input/translate.h"

namespace fixedwidth {

void Record::begin(std::string_view chunk, const Charset& charset, Unit unit) {
  original_charset_ = charset_ = &charset;
  indexed_ = false;
  bad_bytes_ = {};
  image_distance_ = 0;
  counts_characters_ = unit == Unit::Characters && charset.form != Charset::Form::SingleByte;
  if (charset.ascii_compatible) {
    counts_characters_ = counts_characters_ && !is_ascii(chunk);
  } else if (!counts_characters_) {
    translate(chunk, charset.ascii, chunk_image_.resize(chunk.size()));
    image_distance_ =
        reinterpret_cast<intptr_t>(chunk_image_.data()) - reinterpret_cast<intptr_t>(chunk.data());
  }
}

void Record::find_characters() {
  bad_bytes_ = {};
  indexed_ = !original_charset_->ascii_compatible || !is_ascii(original_);
  if (!indexed_) return;

  if (original_charset_->form != Charset::Form::Utf8) {
    converted_.clear();
    bad_bytes_ = converter_.append_utf8(*original_charset_, original_, converted_);
    bytes_ = converted_.view();
    charset_ = &Charset::utf8();
    if (!bad_bytes_.empty()) bad_position_ = count_characters(bytes_);
  }
  index_utf8();
}

// Also finds the first bytes that are no character. Such bytes count as one position.
void Record::index_utf8() {
  if (offsets_.size() <= bytes_.size() + Block::kSize) offsets_.resize(bytes_.size() + Block::kSize + 1);
  char* const image = record_image_.resize(bytes_.size());
  uint32_t* const offsets = offsets_.data();
  const char* const bytes = bytes_.data();
  const auto size = static_cast<uint32_t>(bytes_.size());
  size_t count = 0;
  for (uint32_t at = 0; at < size;) {
    if (U8_IS_SINGLE(bytes[at])) {
      const Block block(bytes + at);
      block.copy_to(image + count);
      for (uint32_t i = 0; i < Block::kSize; ++i) offsets[count + i] = at + i;
      const uint32_t plain =
          std::min<uint32_t>(std::countr_zero(block.non_ascii() | 1U << Block::kSize), size - at);
      count += plain;
      at += plain;
      continue;
    }
    const uint32_t start = offsets[count] = at;
    image[count++] = bytes[at];
    UChar32 character = 0;
    U8_NEXT(bytes, at, size, character);
    if (character < 0 && bad_bytes_.empty()) [[unlikely]] {
      bad_bytes_ = {bytes + start, at - start};
      bad_position_ = count - 1;
    }
  }
  offsets[count] = size;
  image_ = {image, count};
}

bool is_blank(const Slice& slice, Converter& converter) {
  if (is_ascii(slice.image)) return trim_right(slice.image).empty();
  Buffer text;
  return converter.append_utf8(*slice.charset, slice.bytes, text).empty() && trim_right(text.view()).empty();
}

std::string readable(const Slice& slice, Converter& converter) {
  if (slice.charset->form == Charset::Form::Utf8) return printable(slice.bytes);
  Buffer text;
  for (std::string_view rest = slice.bytes; !rest.empty();) {
    const std::string_view bad = converter.append_utf8(*slice.charset, rest, text);
    if (bad.empty()) break;
    text.append("?");
    rest = {bad.end(), rest.end()};
  }
  return printable(text.view());
}

}  // namespace fixedwidth
