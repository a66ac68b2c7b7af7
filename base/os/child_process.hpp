#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace hindsight {

// A running program whose standard output we read. It is killed when this object goes, or when the thread
// that started it does.
class ChildProcess {
 public:
  // The first word is looked for on PATH unless it has a slash. With no `error_descriptor` it shares our
  // standard error; with no `input_descriptor` it reads nothing.
  explicit ChildProcess(const std::vector<std::string>& words, int error_descriptor = -1,
                        int input_descriptor = -1);
  ChildProcess(ChildProcess&&) = delete;
  ~ChildProcess();

  // With no newline. Empty once its output has ended. Throws if the time is up first.
  std::optional<std::string> read_line(std::chrono::milliseconds timeout = std::chrono::seconds(60));
  // Reads the `listening on ENDPOINT` that our servers print first. Throws if something else comes.
  std::string read_endpoint();
  // All its further output.
  std::string read_rest(std::chrono::milliseconds timeout = std::chrono::hours(24));

  void signal(int number) const;
  // Its exit status, or 128 plus the signal that ended it.
  int wait();
  pid_t id() const { return id_; }

 private:
  bool read_more(std::chrono::steady_clock::time_point deadline);

  std::string name_;
  pid_t id_ = -1;
  int output_ = -1;
  std::string unread_;
  std::optional<int> status_;
};

}  // namespace hindsight
