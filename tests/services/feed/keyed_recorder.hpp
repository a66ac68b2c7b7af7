#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>

#include "base/text/keyword.hpp"
#include "tests/services/feed/live_recorder.hpp"

namespace hindsight::test {

// A recorder with an allow-list, on which each holder has one grant such as "subscribe open* *".
class KeyedRecorder {
 public:
  explicit KeyedRecorder(std::map<std::string, std::string> grants) {
    grants.emplace("game", "publish * *");
    std::string list;
    for (const auto& [holder, grant] : grants)
      list += fmt::format("{} {} {}\n", holder, make_key(holder), grant);
    server_key_ = make_key("server");
    recorder_.emplace(
        std::vector<std::string>{"--key", key_file("server"), "--allow", write_file(keys_ / "allow", list)});
  }

  const std::string& endpoint() const { return recorder_->process.endpoint(); }
  const std::string& log() const { return recorder_->log; }
  std::string key_file(const std::string& holder) const { return keys_ / holder; }
  Credentials credentials(const std::string& holder) const { return {server_key_, key_file(holder)}; }

  // Runs a command with that holder's key, which it gives by `flag`.
  Ran run_as(const std::string& holder, std::vector<std::string> words, const std::string& flag = "--key",
             std::string_view input = {}) const {
    words.insert(words.end(), {"--server-key", key_file("server.pub"), flag, key_file(holder)});
    return run_hindsight(words, input);
  }

  void publish(const std::string& trace, const std::string& match) const {
    const Ran ran = run_as("game", {"publish", "-", "--to", endpoint(), "--as-match", match}, "--key", trace);
    ASSERT_EQ(ran.status, 0) << ran.err;
  }

 private:
  std::string make_key(const std::string& name) const {
    return std::string(trimmed(run_hindsight({"keygen", "-o", key_file(name)}).out));
  }

  TemporaryDirectory keys_;
  std::string server_key_;
  std::optional<LiveRecorder> recorder_;
};

// That a command could not run, and said those words.
// NOLINTNEXTLINE(readability-identifier-naming): it is named as GoogleMock's matchers are.
MATCHER_P(FailsWith, words, "") {
  *result_listener << "status " << arg.status << ": " << arg.err;
  return arg.status == 2 && arg.err.find(words) != std::string::npos;
}

}  // namespace hindsight::test
