#include "replay/input/files/text_decoder.hpp"

#include <cerrno>
#include <cstdint>

#include "base/error/error.hpp"

namespace hindsight::replay {

const char* wide_encoding_of(std::string_view start) {
  using namespace std::string_view_literals;
  if (start.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  // With no byte-order mark, two ASCII characters show it.
  const auto is_ascii_at = [start](std::size_t low) {
    return start.size() >= 4 && start[low] != 0 && start[1 - low] == 0 && start[2 + low] != 0 &&
           start[3 - low] == 0;
  };
  if (start.starts_with("\xFF\xFE") || is_ascii_at(0)) return "UTF-16LE";
  return start.starts_with("\xFE\xFF") || is_ascii_at(1) ? "UTF-16BE" : nullptr;
}

TextDecoder::TextDecoder(const char* encoding)
    : converter_(iconv_open("UTF-8", encoding)),
      unit_bytes_(std::string_view(encoding).starts_with("UTF-32") ? 4 : 2) {
  if (reinterpret_cast<std::intptr_t>(converter_) == -1)
    throw Error("this system's iconv cannot decode {}; save the file as UTF-8", encoding);
}

std::string TextDecoder::decode(std::string_view bytes) {
  constexpr std::string_view kReplacement = "\uFFFD";
  undecoded_ += bytes;
  // Two bytes become three at most.
  std::string text(2 * undecoded_.size(), '\0');
  char* in = undecoded_.data();
  char* out = text.data();
  std::size_t in_left = undecoded_.size();
  std::size_t out_left = text.size();
  while (iconv(converter_, &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1) &&
         errno == EILSEQ) {
    out += kReplacement.copy(out, out_left);
    out_left -= kReplacement.size();
    in += unit_bytes_;
    in_left -= unit_bytes_;
  }
  undecoded_.erase(0, undecoded_.size() - in_left);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace hindsight::replay
