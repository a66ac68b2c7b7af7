#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/os/child_process.hpp"
#include "base/os/file.hpp"
#include "base/os/temporary_directory.hpp"

// Running the real `hindsight` from a test.
namespace hindsight::test {

struct Ran {
  int status = 0;
  std::string out;
  std::string err;
};

// Any program, to its end.
Ran run_program(const std::vector<std::string>& words, std::string_view input = {});
Ran run_hindsight(std::vector<std::string> arguments, std::string_view input = {});

// Makes STEM.pem, a certificate for localhost that is its own authority, and its key STEM.key. Returns the
// first.
std::string make_certificate(const std::string& stem);

// The most memory that a running process has had.
double peak_mebibytes(pid_t process);

// `hindsight`, left running.
class Running {
 public:
  explicit Running(std::vector<std::string> arguments);

  ChildProcess* operator->() { return &process_; }
  // Its standard error so far.
  std::string err() const;

 private:
  File errors_ = File::temporary();
  ChildProcess process_;
};

// `hindsight record` on a port that the system picks, which it keeps across restarts.
class RecorderProcess {
 public:
  explicit RecorderProcess(std::string log, std::vector<std::string> flags = {});

  const std::string& endpoint() const { return endpoint_; }
  Running& process() { return *running_; }
  // Returns its exit status.
  int stop(int signal);
  void start();

 private:
  std::string log_;
  std::vector<std::string> flags_;
  std::string endpoint_ = "tcp://127.0.0.1:*";
  std::unique_ptr<Running> running_;
};

}  // namespace hindsight::test
