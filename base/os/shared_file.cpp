#include "base/os/shared_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <limits>

#include "base/error/error.hpp"

namespace hindsight {
namespace {

[[noreturn]] void fail_to(const char* action, const std::filesystem::path& path) {
  throw Error("cannot {} {}: {}", action, path.string(), std::generic_category().message(errno));
}

}  // namespace

void replace_file(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path draft = path.string() + ".new";
  File folder(path.parent_path(), O_RDONLY | O_DIRECTORY);
  ::unlink(draft.c_str());
  File file(draft, O_WRONLY | O_CREAT | O_EXCL);
  struct stat owner{};
  if (::geteuid() == 0 && ::fstat(folder.descriptor(), &owner) == 0 &&
      ::fchown(file.descriptor(), owner.st_uid, owner.st_gid) != 0 && errno != EPERM) {
    fail_to("hand over", draft);
  }
  file.write(content);
  file.sync();
  if (::rename(draft.c_str(), path.c_str()) != 0) fail_to("replace", path);
  folder.sync();
}

std::optional<std::string> read_file_if_present(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  return read_small_file(path, std::numeric_limits<std::size_t>::max());
}

File lock_file(const std::filesystem::path& path) {
  File file(path, O_RDONLY);
  while (::flock(file.descriptor(), LOCK_EX) != 0) {
    if (errno != EINTR) fail_to("lock", path);
  }
  return file;
}

std::optional<File> try_lock_file(const std::filesystem::path& path) {
  File file(path, O_RDONLY);
  if (::flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno != EWOULDBLOCK) fail_to("lock", path);
  return std::nullopt;
}

}  // namespace hindsight
