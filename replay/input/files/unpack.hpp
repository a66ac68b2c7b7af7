#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "base/os/file.hpp"

namespace hindsight::replay {

// The content of a plain file, of a compressed one, or of one member of an archive.
struct UnpackedFile {
  std::string name;  // For messages. A member is named as if its archive were a folder: logs.zip/Game.log.
  bool is_member = false;
  bool was_compressed = false;
  // Waits for at least one byte, and returns 0 only at the end. Throws if the file is cut off or damaged.
  std::function<std::size_t(std::span<char>)> read_some;
};

// How many bytes of the file on disk have been read, of how many. The size of a pipe is 0.
using ReadProgress = std::function<void(std::uint64_t done, std::uint64_t total)>;

// Calls `visit` once for a plain or compressed file, and once for each regular file in an archive. Nothing is
// written to disk, and what `visit` is given is valid only during the call. Throws if an archive is damaged.
void unpack_file(File file, const ReadProgress& progress,
                 const std::function<void(const UnpackedFile&)>& visit);

}  // namespace hindsight::replay
