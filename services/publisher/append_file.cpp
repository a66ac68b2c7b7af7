#include "services/publisher/append_file.hpp"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/text/utf8_path.hpp"

namespace hindsight {
namespace {

// Those that return a number give -1 on failure, and last_system_error() then says why.
#ifdef _WIN32
std::intptr_t open_to_append(const std::filesystem::path& path) {
  return reinterpret_cast<std::intptr_t>(CreateFileW(path.c_str(), FILE_APPEND_DATA,
                                                     FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                                     nullptr, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr));
}

std::int64_t write_once(std::intptr_t handle, std::string_view bytes) {
  DWORD written = 0;
  const auto size = static_cast<DWORD>(bytes.size());
  if (!WriteFile(reinterpret_cast<HANDLE>(handle), bytes.data(), size, &written, nullptr)) return -1;
  return written;
}

void close_handle(std::intptr_t handle) { CloseHandle(reinterpret_cast<HANDLE>(handle)); }
std::error_code last_system_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }
#else
std::intptr_t open_to_append(const std::filesystem::path& path) {
  return ::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
}

std::int64_t write_once(std::intptr_t handle, std::string_view bytes) {
  for (;;) {
    const ssize_t written = ::write(static_cast<int>(handle), bytes.data(), bytes.size());
    if (written >= 0 || errno != EINTR) return written;
  }
}

void close_handle(std::intptr_t handle) { ::close(static_cast<int>(handle)); }
std::error_code last_system_error() { return {errno, std::system_category()}; }
#endif

}  // namespace

AppendFile::AppendFile(std::string path) : path_(std::move(path)), handle_(open_to_append(path_of(path_))) {
  if (is_open()) return;
  const std::error_code failure = last_system_error();
  problem_ = "cannot open " + path_ + " for writing: " + failure.message();
}

AppendFile::~AppendFile() {
  if (is_open()) close_handle(handle_);
}

bool AppendFile::append(std::string_view bytes) {
  const std::int64_t written = write_once(handle_, bytes);
  if (std::cmp_equal(written, bytes.size())) return true;
  const std::string reason =
      written < 0 ? last_system_error().message() : "a write was cut short, so the disk may be full";
  problem_ = "cannot write to " + path_ + ": " + reason;
  return false;
}

}  // namespace hindsight
