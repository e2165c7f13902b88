#include "input/translate.h"

#include <cstdint>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace fixedwidth {
namespace {

#ifdef __x86_64__
[[gnu::target("avx512bw,avx512vbmi")]] void translate_vectors(std::string_view bytes, const char* table,
                                                              char* to) {
  const __m512i quarters[] = {_mm512_loadu_si512(table), _mm512_loadu_si512(table + 64),
                              _mm512_loadu_si512(table + 128), _mm512_loadu_si512(table + 192)};
  for (size_t at = 0; at < bytes.size(); at += sizeof(__m512i)) {
    const __m512i in = _mm512_loadu_si512(bytes.data() + at);
    const __m512i low = _mm512_permutex2var_epi8(quarters[0], in, quarters[1]);
    const __m512i high = _mm512_permutex2var_epi8(quarters[2], in, quarters[3]);
    _mm512_storeu_si512(to + at, _mm512_mask_blend_epi8(_mm512_movepi8_mask(in), low, high));
  }
}
#endif

}  // namespace

void translate(std::string_view bytes, const std::array<char, 256>& table, char* to) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vbmi")) return translate_vectors(bytes, table.data(), to);
#endif
#pragma GCC unroll 8
  for (const char byte : bytes) *to++ = table[static_cast<uint8_t>(byte)];
}

}  // namespace fixedwidth
