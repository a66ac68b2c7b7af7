#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include <hindsight/publisher.hpp>

#include "services/cli/flags/command.hpp"

namespace hindsight::cli {

// How a process of the example game records itself. With no --record it does not.
class GameRecording {
 public:
  GameRecording() = default;
  GameRecording(GameRecording&&) = delete;
  ~GameRecording() { warn_of(nullptr); }

  void add_to(Command& command);

  // Throws if the flags cannot work. Call it before start().
  void connect();
  void start(SourceOptions options);

  // Null if nothing is recorded.
  EventSink* sink() const { return source_.get(); }
  // The source's full name, which has a suffix if it is recorded.
  const std::string& name() const { return name_; }

  // Stops the source and waits for the recorder. Throws unless it has stored every event.
  void finish();

 private:
  void warn_of(const Publisher* publisher);
  void warn(std::string_view problem);

  std::mutex mutex_;
  const Publisher* warned_of_ = nullptr;
  PublisherOptions options_{.endpoints = {}};
  std::unique_ptr<Publisher> publisher_;
  std::unique_ptr<Source> source_;
  std::string name_;
};

}  // namespace hindsight::cli
