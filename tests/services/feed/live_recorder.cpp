#include "tests/services/feed/live_recorder.hpp"

#include <gtest/gtest.h>
#include <httplib.h>

#include "schemas/batch/ingest_protocol.hpp"
#include "services/net/connect/connection.hpp"

namespace hindsight::test {

void LiveRecorder::send(const std::vector<SealedBatch>& batches) const {
  constexpr std::size_t kWindow = 32;
  Connection connection({});
  ASSERT_TRUE(connection.open(process.endpoint()));
  std::size_t sent = 0;
  const auto deadline = std::chrono::steady_clock::now() + kLongWait;
  for (std::size_t acknowledged = 0; acknowledged < batches.size();) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline);
    while (sent < std::min(batches.size(), acknowledged + kWindow) &&
           connection.send({ingest::encode(ingest::Offer{.id = sent + 1}), batches[sent].bytes})) {
      ++sent;
    }
    connection.wait(std::chrono::milliseconds(10));
    while (const auto frames = connection.receive()) {
      const ingest::Answer answer = ingest::decode_answer(frames->front()).value();
      ASSERT_TRUE(answer.refused.empty()) << answer.refused.front().reason;
      acknowledged += answer.acknowledged.size();
    }
  }
}

void LiveRecorder::publish(const std::string& trace, const std::string& match) const {
  const Ran ran = run_hindsight({"publish", "-", "--to", process.endpoint(), "--as-match", match}, trace);
  ASSERT_EQ(ran.status, 0) << ran.err;
}

Subscriber LiveRecorder::subscribe(SubscriberOptions options) const {
  options.endpoint = process.endpoint();
  options.patience = kLongWait;
  return Subscriber(std::move(options));
}

std::string LiveRecorder::read_address(std::string_view prefix) {
  const std::string line = process.process()->read_line().value_or("");
  EXPECT_TRUE(line.starts_with(prefix)) << line;
  return line.substr(prefix.size());
}

std::vector<SealedBatch> note_batches(std::string_view match, std::string_view source, Seq first, Seq last,
                                      Seq each) {
  std::vector<SealedBatch> batches;
  for (; first <= last; first += each)
    batches.push_back(notes(match, source, first, std::min(last, first + each - 1)));
  return batches;
}

std::vector<Seq> next_seqs(Subscriber& subscriber, std::size_t count) {
  std::vector<Seq> seqs;
  while (seqs.size() < count) {
    const Message* message = subscriber.next(kLongWait);
    if (message == nullptr) break;
    for (const Event& event : message->events) seqs.push_back(event.seq);
  }
  return seqs;
}

std::pair<int, std::string> http_get(const std::string& url, const std::string& path) {
  const httplib::Result result = httplib::Client(url).Get(path);
  return result ? std::pair(result->status, result->body) : std::pair(0, std::string());
}

std::string sample_trace(const std::string& name) {
  return read_file(HINDSIGHT_SOURCE_DIR "/tests/data/traces/" + name + ".jsonl");
}

}  // namespace hindsight::test
