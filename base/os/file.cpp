#include "base/os/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "base/error/error.hpp"

namespace hindsight {
namespace {

template <class Call>
auto until_not_interrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) fail("open");
}

File::File(const std::filesystem::path& path, int flags, unsigned mode)
    : File(until_not_interrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC, mode); }),
           path.string()) {}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::standard_input() { return {::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input"}; }
File File::standard_output() { return {::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "standard output"}; }

File File::temporary() {
  std::string path = (std::filesystem::temp_directory_path() / "hindsight-XXXXXX").string();
  const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
  File file(descriptor, "the temporary file " + path);
  ::unlink(path.c_str());
  return file;
}

void File::fail(const char* action) const {
  throw Error("cannot {} {}: {}", action, name_, std::generic_category().message(errno));
}

std::size_t File::read_some(std::span<char> into) {
  const ssize_t count = until_not_interrupted([&] { return ::read(descriptor_, into.data(), into.size()); });
  if (count < 0) fail("read");
  return count;
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> into) const {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t count = until_not_interrupted([&] {
      return ::pread(descriptor_, into.data() + done, into.size() - done, static_cast<off_t>(offset + done));
    });
    if (count < 0) fail("read");
    if (count == 0) break;
    done += count;
  }
  return done;
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        until_not_interrupted([&] { return ::write(descriptor_, bytes.data(), bytes.size()); });
    if (count < 0) fail("write");
    bytes.remove_prefix(count);
  }
}

void File::write_at(std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = until_not_interrupted(
        [&] { return ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
    if (count < 0) fail("write");
    bytes.remove_prefix(count);
    offset += count;
  }
}

void File::sync() {
  if (::fsync(descriptor_) != 0) fail("sync");
}

std::uint64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail("examine");
  return S_ISREG(status.st_mode) ? status.st_size : 0;
}

std::string read_small_file(const std::filesystem::path& path, std::size_t max_bytes) {
  File file = path == "-" ? File::standard_input() : File(path, O_RDONLY);
  std::string content;
  std::array<char, 16384> chunk{};
  while (const std::size_t count = file.read_some(chunk)) {
    content.append(chunk.data(), count);
    if (content.size() > max_bytes) throw Error("{} is larger than {} bytes", file.name(), max_bytes);
  }
  return content;
}

}  // namespace hindsight
