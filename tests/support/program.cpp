#include "tests/support/program.hpp"

#include <chrono>
#include <fstream>

namespace hindsight::test {
namespace {

std::vector<std::string> with_program(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), HINDSIGHT_PROGRAM);
  return arguments;
}

std::string content_of(const File& file) {
  std::string text(file.size(), '\0');
  text.resize(file.read_at(0, text));
  return text;
}

}  // namespace

Ran run_program(const std::vector<std::string>& words, std::string_view input) {
  File in = File::temporary();
  in.write_at(0, input);
  const File errors = File::temporary();
  ChildProcess process(words, errors.descriptor(), in.descriptor());
  std::string out = process.read_rest(std::chrono::minutes(4));
  const int status = process.wait();
  return {status, std::move(out), content_of(errors)};
}

Ran run_hindsight(std::vector<std::string> arguments, std::string_view input) {
  return run_program(with_program(std::move(arguments)), input);
}

std::string make_certificate(const std::string& stem) {
  const Ran made =
      run_program({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                   "-nodes", "-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1",
                   "-keyout", stem + ".key", "-out", stem + ".pem"});
  if (made.status != 0) throw Error(made.err);
  return stem + ".pem";
}

double peak_mebibytes(pid_t process) {
  std::ifstream status("/proc/" + std::to_string(process) + "/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kib = 0;
  status >> kib;
  return kib / 1024;
}

Running::Running(std::vector<std::string> arguments)
    : process_(with_program(std::move(arguments)), errors_.descriptor()) {}

std::string Running::err() const { return content_of(errors_); }

RecorderProcess::RecorderProcess(std::string log, std::vector<std::string> flags)
    : log_(std::move(log)), flags_(std::move(flags)) {
  start();
}

void RecorderProcess::start() {
  std::vector<std::string> arguments{"record", "--log", log_, "--listen", endpoint_};
  arguments.insert(arguments.end(), flags_.begin(), flags_.end());
  running_ = std::make_unique<Running>(arguments);
  endpoint_ = process()->read_endpoint();
}

int RecorderProcess::stop(int signal) {
  process()->signal(signal);
  return process()->wait();
}

}  // namespace hindsight::test
