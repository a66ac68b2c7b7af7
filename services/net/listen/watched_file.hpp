#pragma once

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <utility>

#include "base/os/file.hpp"
#include "base/terminal/printable.hpp"

namespace hindsight::net {

// What a file says, kept up with as the file changes. Any thread may call it.
template <class Content>
class WatchedFile {
 public:
  // Hears of each content that is taken. `before` is null for the first.
  using OnChange = std::function<void(const Content& now, const Content* before)>;

  // Throws what Content::parse(text, path) does.
  WatchedFile(std::string path, OnChange on_change)
      : path_(std::move(path)), on_change_(std::move(on_change)) {
    read();
  }

  std::shared_ptr<const Content> content() const {
    const std::scoped_lock lock(content_mutex_);
    return content_;
  }

  // If the file has a mistake, that is logged once and the last good content stays.
  void reload() {
    const std::scoped_lock lock(reading_mutex_);
    try {
      read();
      last_problem_.clear();
    } catch (const std::exception& error) {
      if (std::exchange(last_problem_, error.what()) != error.what())
        spdlog::error("{}; what the file said before stays in force", printable(error.what()));
    }
  }

  // Cheap enough to call before each refusal, but may miss a change that keeps the file's size and time.
  void reload_if_touched() {
    {
      const std::scoped_lock lock(reading_mutex_);
      if (stamp() == stamp_) return;
    }
    reload();
  }

 private:
  using Stamp = std::tuple<ino_t, off_t, time_t, long>;

  Stamp stamp() const {
    struct stat status{};
    if (::stat(path_.c_str(), &status) != 0) return {};
    return {status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }

  void read() {
    constexpr std::size_t kMostBytes = std::size_t{16} << 20U;
    stamp_ = stamp();
    std::string text = read_small_file(path_, kMostBytes);
    const std::shared_ptr<const Content> before = content();
    if (before && text == text_) return;
    const auto now = std::make_shared<const Content>(Content::parse(text, path_));
    text_ = std::move(text);
    {
      const std::scoped_lock lock(content_mutex_);
      content_ = now;
    }
    on_change_(*now, before.get());
  }

  std::string path_;
  OnChange on_change_;

  std::mutex reading_mutex_;
  Stamp stamp_;
  std::string text_;
  std::string last_problem_;

  mutable std::mutex content_mutex_;
  std::shared_ptr<const Content> content_;
};

}  // namespace hindsight::net
