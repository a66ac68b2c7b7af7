#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

namespace hindsight::replay {

// The name of the encoding of a file that starts with these bytes, or null for UTF-8.
const char* wide_encoding_of(std::string_view start);

// Turns a stream of UTF-16 or UTF-32 into UTF-8.
class TextDecoder {
 public:
  explicit TextDecoder(const char* encoding);
  TextDecoder(const TextDecoder&) = delete;
  TextDecoder& operator=(const TextDecoder&) = delete;
  ~TextDecoder() { iconv_close(converter_); }

  // Decodes the next bytes. A character that they end inside waits for the next call, and half of a surrogate
  // pair becomes U+FFFD.
  std::string decode(std::string_view bytes);

 private:
  iconv_t converter_;
  std::size_t unit_bytes_;
  std::string undecoded_;
};

}  // namespace hindsight::replay
