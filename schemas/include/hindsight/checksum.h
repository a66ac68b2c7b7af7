// Spelling a checksum as JSON, in C99. This needs no library.
#pragma once

#include <stdint.h>

#define HINDSIGHT_CHECKSUM_SIZE 19

// Writes eight hex digits, working on them all at once. It is no part of the interface.
static inline void hindsight_detail_hex(char* text, uint32_t value) {
  uint64_t digits = value;
  digits = (digits << 16U | digits) & 0x0000FFFF0000FFFFU;
  digits = (digits << 8U | digits) & 0x00FF00FF00FF00FFU;
  digits = (digits << 4U | digits) & 0x0F0F0F0F0F0F0F0FU;
  const uint64_t above_nine = (digits + 0x0606060606060606U) >> 4U & 0x0101010101010101U;
  digits += 0x3030303030303030U + above_nine * ('a' - '0' - 10);
  // A compiler makes one store of these, as it would not of a loop.
  text[0] = (char)(digits >> 56U);
  text[1] = (char)(digits >> 48U);
  text[2] = (char)(digits >> 40U);
  text[3] = (char)(digits >> 32U);
  text[4] = (char)(digits >> 24U);
  text[5] = (char)(digits >> 16U);
  text[6] = (char)(digits >> 8U);
  text[7] = (char)digits;
}

// Fills `text`, which has HINDSIGHT_CHECKSUM_SIZE bytes, with 16 lower-case hex digits in quotes and a NUL,
// and returns it. It is a string since many readers of JSON round a number above 2^53.
static inline const char* hindsight_checksum(char* text, uint64_t value) {
  text[0] = '"';
  hindsight_detail_hex(text + 1, (uint32_t)(value >> 32U));
  hindsight_detail_hex(text + 9, (uint32_t)value);
  text[17] = '"';
  text[18] = 0;
  return text;
}
