#include "input/charset.h"

#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "common/bytes.h"
#include "common/error.h"
#include "common/text.h"

namespace fixedwidth {
namespace {

// PostgreSQL's names that ICU lacks or reads otherwise. ICU ignores case and punctuation, as we do.
std::string icu_name_for(std::string_view name) {
  constexpr std::pair<std::string_view, const char*> kNames[] = {
      {"latin7", "ISO-8859-13"},  {"latin8", "ISO-8859-14"}, {"latin9", "ISO-8859-15"},
      {"latin10", "ISO-8859-16"}, {"win866", "ibm-866"},     {"alt", "ibm-866"},
      {"win", "windows-1251"},    {"uhc", "windows-949"},    {"unicode", "UTF-8"},
      {"sqlascii", "US-ASCII"},   {"mskanji", "Shift_JIS"},  {"euccn", "GB2312"},
      {"win932", "Shift_JIS"},    {"big5", "windows-950"}};
  std::string key = lower(name);
  std::erase_if(key, [](char c) { return !is_letter(c) && !is_digit(c); });
  for (const auto& [ours, theirs] : kNames) {
    if (key == ours) return theirs;
  }
  if (key.size() > 3 && key.starts_with("win") && is_digit(key[3])) return "windows-" + key.substr(3);
  return std::string(name);
}

Converter::Handle open_converter(const std::string& icu_name) {
  // ICU takes a name that it does not know for the path of a data file.
  const bool plain = !icu_name.empty() && icu_name.find_first_of("/\\") == std::string::npos;
  UErrorCode status = U_ZERO_ERROR;
  Converter::Handle converter(plain ? ucnv_open(icu_name.c_str(), &status) : nullptr);
  if (!converter) {
    throw Error(sqlstate::kInvalidParameter, "invalid spec: unknown encoding " + quote(icu_name),
                "Use a PostgreSQL or ICU name, such as LATIN1, WIN1252, SJIS, UTF-16LE or ibm-037.");
  }
  ucnv_setToUCallBack(converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  ucnv_setFromUCallBack(converter.get(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  return converter;
}

// ICU fills the holes of the Windows code pages with control characters. A file that holds one is in another
// encoding, and COPY refuses it too.
bool is_windows_hole(std::string_view icu_name, UChar c) {
  UErrorCode status = U_ZERO_ERROR;
  const char* iana = ucnv_getStandardName(icu_name.data(), "IANA", &status);
  return c >= 0x80 && c < 0xA0 &&
         (icu_name.starts_with("windows") || (iana && lower(iana).starts_with("windows")));
}

}  // namespace

void Converter::Close::operator()(UConverter* converter) const { ucnv_close(converter); }

Charset::Charset(std::string_view name) : name(name) {
  const auto converter = open_converter(icu_name_for(name));
  UErrorCode status = U_ZERO_ERROR;
  icu_name = ucnv_getName(converter.get(), &status);
  const UConverterType type = ucnv_getType(converter.get());
  width = ucnv_getMinCharSize(converter.get());
  needs_byte_order = type == UCNV_UTF16 || type == UCNV_UTF32;
  ascii.fill(kNotAscii);

  const bool single = type == UCNV_SBCS || type == UCNV_LATIN_1 || type == UCNV_US_ASCII;
  const bool tabular = single || type == UCNV_UTF8 || type == UCNV_MBCS || type == UCNV_EBCDIC_STATEFUL;
  form = type == UCNV_UTF8 ? Form::Utf8 : single ? Form::SingleByte : Form::MultiByte;
  if (tabular && width == 1) build_tables(converter.get());
  ebcdic = ascii[0xF0] == '0';
  for (int c = ' '; c < 0x7F; ++c) ascii_compatible = ascii_compatible && ascii[c] == c;
}

const Charset& Charset::utf8() {
  static const Charset charset("UTF8");
  return charset;
}

void Charset::build_tables(UConverter* converter) {
  for (int byte = 0; byte < (form == Form::Utf8 ? 128 : 256); ++byte) {
    const char in = static_cast<char>(byte);
    std::array<UChar, 4> out{};
    UErrorCode status = U_ZERO_ERROR;
    const int32_t count = ucnv_toUChars(converter, out.data(), out.size(), &in, 1, &status);
    const UChar c = out[0];
    if (U_FAILURE(status) || count != 1 || c == 0xFFFD) continue;
    if (c >= 0x80 && c < 0xA0 && is_windows_hole(icu_name, c)) continue;
    if (c < 0x80) ascii[byte] = static_cast<char>(c);
    std::array<char, U8_MAX_LENGTH> utf8{};
    uint8_t size = 0;
    U8_APPEND_UNSAFE(utf8, size, c);
    characters_[byte] = {{utf8[0], utf8[1], utf8[2]}, size};
  }
}

std::string Charset::encode(std::string_view utf8) const {
  const auto converter = open_converter(icu_name);
  std::string out(utf8.size() * 4 + 16, '\0');
  UErrorCode status = U_ZERO_ERROR;
  const int32_t size =
      ucnv_fromAlgorithmic(converter.get(), UCNV_UTF8, out.data(), static_cast<int32_t>(out.size()),
                           utf8.data(), static_cast<int32_t>(utf8.size()), &status);
  out.resize(U_FAILURE(status) ? 0 : size);
  return out;
}

std::string_view invalid_utf8(std::string_view padded) {
  for (size_t at = ascii_prefix(padded); at < padded.size();) {
    const size_t start = at;
    UChar32 c = 0;
    U8_NEXT(padded.data(), at, padded.size(), c);
    if (c < 0) return padded.substr(start, at - start);
    if (c < 0x80) at += ascii_prefix(padded.substr(at));
  }
  return {};
}

std::string_view Converter::append_utf8(const Charset& charset, std::string_view bytes, Buffer& out) {
  if (charset.form == Charset::Form::MultiByte) return append_with_icu(charset, bytes, out);
  if (charset.form == Charset::Form::Utf8) {
    out.append(bytes);
    return invalid_utf8(bytes);
  }
  char* to = out.extend(bytes.size() * 3);
  for (const char& byte : bytes) {
    const Charset::Character character = charset.characters_[static_cast<uint8_t>(byte)];
    if (character.size == 0) {
      out.resize(to - out.data());
      return {&byte, 1};
    }
    store(to, character);
    to += character.size;
  }
  out.resize(to - out.data());
  return {};
}

UConverter* Converter::reset_for(const Charset& charset) {
  if (source_name_ != charset.icu_name) {
    source_ = open_converter(charset.icu_name);
    utf8_ = open_converter("UTF-8");
    source_name_ = charset.icu_name;
  }
  ucnv_resetToUnicode(source_.get());
  return source_.get();
}

std::string_view Converter::append_with_icu(const Charset& charset, std::string_view bytes, Buffer& out) {
  if (bytes.empty()) return {};
  UConverter* source = reset_for(charset);
  constexpr size_t kMostGrowth = 8;
  char* to = out.extend(bytes.size() * kMostGrowth);
  const char* from = bytes.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_convertEx(utf8_.get(), source, &to, out.data() + out.size(), &from, bytes.data() + bytes.size(),
                 nullptr, nullptr, nullptr, nullptr, 1, 1, &status);
  out.resize(to - out.data());
  if (U_SUCCESS(status)) return {};

  std::array<char, 32> invalid{};
  auto size = static_cast<int8_t>(invalid.size());
  status = U_ZERO_ERROR;
  ucnv_getInvalidChars(source, invalid.data(), &size, &status);
  const size_t end = std::max<size_t>(from - bytes.data(), 1);
  const size_t count = std::clamp<size_t>(size, 1, end);
  return bytes.substr(end - count, count);
}

size_t Converter::span_of(const Charset& charset, std::string_view bytes, size_t count) {
  if (charset.ascii_compatible && count <= bytes.size() && is_ascii(bytes.substr(0, count))) return count;
  UConverter* source = reset_for(charset);
  const char* at = bytes.data();
  const char* const end = at + bytes.size();
  for (; count > 0 && at < end; --count) {
    const char* const before = at;
    UErrorCode status = U_ZERO_ERROR;
    ucnv_getNextUChar(source, &at, end, &status);  // a bad one counts; decoding reports it
    at = std::max(at, before + 1);
  }
  return count == 0 ? at - bytes.data() : std::string_view::npos;
}

}  // namespace fixedwidth
