// Spelling a checksum as JSON, in C99. This needs no library.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { HINDSIGHT_CHECKSUM_SIZE = 19 };

// Fills `text`, which has HINDSIGHT_CHECKSUM_SIZE bytes, with 16 lower-case hex digits in quotes and a NUL,
// and returns it. It is a string since many readers of JSON round a number above 2^53.
static inline const char* hindsight_checksum(char* text, uint64_t value) {
  const char* const pairs =
      "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
      "202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f"
      "404142434445464748494a4b4c4d4e4f505152535455565758595a5b5c5d5e5f"
      "606162636465666768696a6b6c6d6e6f707172737475767778797a7b7c7d7e7f"
      "808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9f"
      "a0a1a2a3a4a5a6a7a8a9aaabacadaeafb0b1b2b3b4b5b6b7b8b9babbbcbdbebf"
      "c0c1c2c3c4c5c6c7c8c9cacbcccdcecfd0d1d2d3d4d5d6d7d8d9dadbdcdddedf"
      "e0e1e2e3e4e5e6e7e8e9eaebecedeeeff0f1f2f3f4f5f6f7f8f9fafbfcfdfeff";
  text[0] = '"';
  for (size_t place = 0; place < 8; ++place)
    memcpy(text + 1 + 2 * place, pairs + 2 * (value >> (56 - 8 * place) & 0xFFU), 2);
  text[17] = '"';
  text[18] = 0;
  return text;
}
