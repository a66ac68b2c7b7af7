#include "base/os/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/error/error.hpp"

namespace hindsight {

ChildProcess::ChildProcess(const std::vector<std::string>& words, int error_descriptor, int input_descriptor)
    : name_(std::filesystem::path(words.front()).filename().string() +
            (words.size() > 1 ? " " + words[1] : "")) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  std::array<int, 2> pipe{};
  if (::pipe2(pipe.data(), O_CLOEXEC) == 0) id_ = ::fork();
  if (id_ < 0) throw Error("cannot start {}: {}", name_, std::generic_category().message(errno));
  if (id_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::dup2(input_descriptor >= 0 ? input_descriptor : ::open("/dev/null", O_RDONLY), STDIN_FILENO);
    ::dup2(pipe[1], STDOUT_FILENO);
    if (error_descriptor >= 0) ::dup2(error_descriptor, STDERR_FILENO);
    ::execvp(arguments[0], arguments.data());
    ::_exit(127);
  }
  ::close(pipe[1]);
  output_ = pipe[0];
}

ChildProcess::~ChildProcess() {
  signal(SIGKILL);
  wait();
  ::close(output_);
}

bool ChildProcess::read_more(std::chrono::steady_clock::time_point deadline) {
  pollfd readable{output_, POLLIN, 0};
  while (::poll(&readable, 1, 100) <= 0) {
    if (std::chrono::steady_clock::now() > deadline) throw Error("{} has stopped responding", name_);
  }
  std::array<char, 65536> chunk{};
  const ssize_t count = ::read(output_, chunk.data(), chunk.size());
  if (count > 0) unread_.append(chunk.data(), count);
  return count > 0;
}

std::optional<std::string> ChildProcess::read_line(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (unread_.find('\n') == std::string::npos) {
    if (!read_more(deadline)) return std::nullopt;
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

std::string ChildProcess::read_endpoint() {
  constexpr std::string_view kReady = "listening on ";
  const std::optional<std::string> line = read_line();
  if (!line || !line->starts_with(kReady)) throw Error("{} did not start", name_);
  return line->substr(kReady.size());
}

std::string ChildProcess::read_rest(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (read_more(deadline)) {
  }
  return std::exchange(unread_, {});
}

void ChildProcess::signal(int number) const {
  if (!status_) ::kill(id_, number);
}

int ChildProcess::wait() {
  for (int raw = 0; !status_;) {
    if (::waitpid(id_, &raw, 0) < 0 && errno == EINTR) continue;
    status_ = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
  }
  return *status_;
}

}  // namespace hindsight
