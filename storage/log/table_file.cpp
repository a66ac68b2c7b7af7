#include "storage/log/table_file.hpp"

#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>

namespace hindsight::storage {

bool would_abort_rocksdb(const std::filesystem::path& file) {
  constexpr std::streamoff kFooterBytes = 53;
  constexpr std::streamoff kBlockTrailerBytes = 5;
  constexpr std::string_view kMagic("\xF7\xCF\xF4\x85\xB7\x41\xE2\x88", 8);
  // The properties have one restart point, at 0.
  constexpr std::string_view kPropertiesEnd("\0\0\0\0\1\0\0\0", 8);
  if (file.extension() != ".sst") return false;
  // A writer may not have finished the file, or may have deleted it.
  std::ifstream in(file, std::ios::binary);
  std::string footer(kFooterBytes, '\0');
  if (!in.seekg(-kFooterBytes, std::ios::end).read(footer.data(), kFooterBytes) || !footer.ends_with(kMagic))
    return false;
  // The footer's second field is where the index of metadata starts, as a varint. The properties come just
  // before.
  std::uint64_t metadata = 0;
  for (unsigned place = 0; place < 8; ++place) {
    const auto byte = static_cast<unsigned char>(footer[1 + place]);
    metadata |= std::uint64_t{byte & 0x7FU} << (7 * place);
    if (byte < 0x80) break;
  }
  std::string end(kPropertiesEnd.size(), '\0');
  in.seekg(static_cast<std::streamoff>(metadata) - kBlockTrailerBytes - std::ssize(end));
  // A power cut may leave zeros in a file that the log never took in.
  return in.read(end.data(), std::ssize(end)) && end != kPropertiesEnd &&
         end != std::string(end.size(), '\0');
}

}  // namespace hindsight::storage
