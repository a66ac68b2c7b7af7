#include "tests/fuzz/targets.hpp"

#include <array>
#include <filesystem>
#include <stdexcept>

#include "base/error/error.hpp"
#include "base/os/file.hpp"
#include "replay/input/import.hpp"
#include "replay/input/recording.hpp"
#include "replay/print/verify_output.hpp"
#include "replay/verify/verify.hpp"
#include "schemas/batch/ingest_protocol.hpp"
#include "schemas/batch_tools/batch_reader.hpp"
#include "schemas/trace/trace_writer.hpp"
#include "services/cluster/ledger_entry.hpp"
#include "services/game/play/game_client.hpp"
#include "services/game/play/game_server.hpp"
#include "services/subscriber/feed_protocol.hpp"
#include "services/webhook/http_text.hpp"
#include "storage/audit/proof.hpp"
#include "storage/log/run.hpp"
#include "storage/payload/batch_filter.hpp"
#include "storage/payload/batch_restorer.hpp"
#include "storage/payload/payload_reader.hpp"
#include "storage/payload/prepared_batch.hpp"
#include "tests/fuzz/intake_targets.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::fuzz {
namespace {

using Seeds = std::vector<std::string>;

template <class Action>
bool accepts(Action action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

Seeds files_in(const std::string& folder, std::string_view suffix) {
  Seeds seeds;
  for (const auto& file : std::filesystem::directory_iterator(HINDSIGHT_TEST_DATA "/" + folder)) {
    if (file.path().string().ends_with(suffix)) seeds.push_back(test::read_file(file.path()));
  }
  return seeds;
}

replay::Recording recording_of(std::string_view bytes) {
  File file = File::temporary();
  file.write_at(0, bytes);
  return replay::Recording(std::array{fmt::format("/dev/fd/{}", file.descriptor())});
}

// Whatever is accepted must survive being stored, and is then judged and described.
bool run_file(std::string_view bytes) {
  return accepts([bytes] {
    const replay::Recording recording = recording_of(bytes);
    const auto match = recording.open(0);
    const auto check = [](const SealedBatch& batch) { storage::BatchPreparer().prepare(batch.bytes); };
    if (!accepts([&] { replay::encode_source(*match, 0, check); }))
      throw std::logic_error("it was read, but cannot be stored");
    replay::report_text(replay::verify(recording, {}), false);
  });
}

void check_filter(std::string_view batch) {
  const auto filter = storage::BatchFilter::of(batch);
  std::string bytes(batch);
  filter.apply(bytes);
  filter.undo(bytes);
  if (bytes != batch) throw std::logic_error("the log's filter changes it");
}

std::string trace_of(std::string_view batch) {
  std::string trace;
  Names names;
  BatchReader reader(names);
  const BatchHeader& header = reader.open(batch);
  while (const Event* event = reader.next()) append_trace_line(trace, header.match, header.source, *event);
  return trace;
}

void check_packing(std::string_view bytes) {
  const storage::PreparedBatch batch = storage::BatchPreparer().prepare(std::string(bytes));
  std::string trace;
  Names names;
  storage::PayloadReader reader(names);
  reader.open(batch.payload());
  while (const Event* event = reader.next())
    append_trace_line(trace, batch.header.match, batch.header.source, *event);
  if (trace != trace_of(bytes)) throw std::logic_error("packing changes it");
  if (!accepts([&] {
        trace_of(storage::BatchRestorer().restore(batch.header.match, batch.header.source, batch.payload()));
      }))
    throw std::logic_error("a subscriber could not read it");
}

// Whatever is accepted must come back from a trace, and from the log.
bool run_batch(std::string_view bytes) {
  std::string trace;
  if (!accepts([&] { trace = trace_of(bytes); })) return false;
  if (!accepts([&] { recording_of(trace); })) throw std::logic_error("its export cannot be read: " + trace);
  check_filter(bytes);
  check_packing(bytes);
  return true;
}

Seeds batch_seeds() {
  Seeds seeds;
  for (const std::string& trace : files_in("traces", ".jsonl")) {
    const replay::Recording recording = recording_of(trace);
    replay::encode_source(*recording.open(0), 0,
                          [&seeds](SealedBatch batch) { seeds.push_back(std::move(batch.bytes)); });
  }
  return seeds;
}

// The bytes as a value of a log that was edited: a run of batches, or a block of envelopes.
bool run_stored(std::string_view bytes) {
  const auto read_run = [bytes] {
    storage::Run run;
    run.open(1, bytes);
    std::string buffer;
    for (std::size_t index = 0; index < run.batches().size() && !run.is_pruned(); ++index)
      storage::BatchRestorer().restore("m", "s", run.payload(index, buffer));
  };
  const auto read_block = [bytes](storage::BlockPlace place) {
    return accepts([&] { storage::EnvelopeBlock(place, storage::Position{255}, std::string(bytes)); });
  };
  return accepts(read_run) || read_block(storage::BlockPlace::journal) ||
         read_block(storage::BlockPlace::at_rest);
}

Seeds stored_seeds() {
  Seeds seeds;
  storage::BlockWriter block(storage::BlockPlace::journal);
  for (std::string& sent : batch_seeds()) {
    const storage::PreparedBatch batch = storage::BatchPreparer().prepare(std::move(sent));
    const storage::EnvelopeRow row{
        .match = "m", .source = "s", .seqs = batch.payload().seqs, .journaled = batch.packed};
    seeds.push_back(storage::encode_run(std::array{&row}).value);
    block.add(row);
    block.add_node(storage::kLowestStoredLevel, batch.hash);
    seeds.push_back(block.finish());
  }
  return seeds;
}

bool run_protocol(std::string_view bytes) {
  return ingest::decode_offer(bytes) || ingest::decode_answer(bytes);
}

Seeds protocol_seeds() {
  return {ingest::encode(ingest::Offer{.id = 7}),
          ingest::encode(ingest::Answer{{1, 2}, {{3, ingest::RefusalKind::conflict, "why"}}})};
}

// What is accepted must come back the same once it is written again.
bool run_subscription(std::string_view bytes) {
  const auto survives = [frame = std::string(bytes)](auto decode) {
    const auto value = decode(frame);
    if (!value) return false;
    const std::string written = feed::encode(*value);
    // Text that was shared in the frame is spelt out in the copy, which may then be past a limit.
    if (const auto again = decode(written);
        again ? feed::encode(*again) != written : written.size() <= frame.size())
      throw std::logic_error("it changed on being written again");
    return true;
  };
  const auto decode_message = [](const std::string& frame) {
    std::optional<feed::WireMessage> framed;
    accepts([&] { framed = feed::decode_message(frame); });
    return framed;
  };
  return survives(feed::decode_request) || survives(feed::decode_page) || survives(decode_message);
}

Seeds subscription_seeds() {
  const std::string batch = test::notes("m", "alice", 1, 2).bytes;
  const feed::WireMessage events{{Message::Kind::events, 4, "m", "alice", 1, 2}, 0, batch, {{5, 0}}};
  const feed::WireMessage finding{
      {.kind = Message::Kind::finding, .finding = {"id", "rule", "error", 2, 1, "why", "{}"}},
      3,
      {},
      {{5, 4}}};
  return {
      encode(feed::FeedRequest{.id = 1,
                               .verb = feed::Verb::fetch,
                               .name = "archive",
                               .cursor = {{4, 3}},
                               .log = "log",
                               .matches = {"m", "n"},
                               .sources = {"alice"}}),
      encode(feed::Page{.id = 1, .log = "log", .token = 9, .cursor = {5, 4}, .messages = {events, finding}}),
      encode(feed::Page{.id = 2, .refusal = "why", .passing = true}),
      encode(feed::FeedRequest{
          .version = 2, .group = "g", .member = 7, .lease = std::chrono::seconds(1), .epoch = 2}),
      encode(
          feed::FeedRequest{.version = 2,
                            .verb = feed::Verb::list_matches,
                            .query = {"m", "alice", "a", 3, 4096, {{"build", "7"}}, WallTime(), WallTime()}}),
      encode(feed::Page{.id = 3,
                        .names = {{"archive", {4, 3}, 2}},
                        .matches = {{"m", feed::Fit::selected}},
                        .sources = {{"alice", WallTime(), 9, {{1, 2}, {5, 9}}}}}),
      encode(events),
      encode(finding),
      feed::encode_heartbeat({5, 4})};
}

// What is accepted goes into a request, so it must not be able to start a line of its own there.
bool run_webhook(std::string_view bytes) {
  std::string sent;
  const bool is_url = accepts([&] {
    const webhook::Url url = webhook::parse_url(bytes);
    sent = url.origin + url.target;
  });
  const bool are_headers = accepts([&] {
    for (const auto& [name, value] : webhook::parse_headers(bytes, "input")) sent.append(name).append(value);
  });
  if (sent.find_first_of("\r\n") != std::string::npos) throw std::logic_error("a line break got through");
  return webhook::parse_retry_after(bytes, WallTime()).has_value() || is_url || are_headers;
}

Seeds webhook_seeds() {
  return {"https://example.com:8443/hook?a=b#c", "http://[::1]/",
          "# Ours.\nAuthorization: Bearer abc\r\nA: b", "120", "Wed, 21 Oct 2015 07:28:00 GMT"};
}

// A server and a client, in mid-match. Everything that they have said to each other goes into `said`.
struct Duel {
  void play(int frames) {
    for (const int end = frame + frames; frame < end; ++frame) {
      server.tick(frame / 20.0);
      client.tick(frame / 20.0);
      for (const game::Datagram& sent : client.take_outgoing())
        server.receive("alice", said.emplace_back(sent.bytes));
      for (const game::Addressed& sent : server.take_outgoing())
        client.receive(said.emplace_back(sent.datagram.bytes));
    }
  }

  game::GameServer server{{.clients = 1}, nullptr};
  game::GameClient client{{}, nullptr};
  int frame = 0;
  Seeds said;
};

bool run_game_message(std::string_view bytes) {
  Duel duel;
  duel.play(12);
  const bool by_server = duel.server.receive("alice", bytes);
  const bool by_client = duel.client.receive(bytes);
  duel.play(4);
  return by_server || by_client;
}

Seeds game_message_seeds() {
  Duel duel;
  duel.play(100);
  return duel.said;
}

bool run_checkpoint(std::string_view bytes) {
  static const auto kKey = storage::SigningKey::generate("example.com/matches");
  const bool is_key = accepts([bytes] { storage::VerifierKey::parse(bytes); }) ||
                      accepts([bytes] { storage::SigningKey::parse(bytes); });
  return is_key || accepts([bytes] {
           storage::parse_checkpoints(bytes, "input").back().is_signed_by(kKey.verifier());
         });
}

bool run_proof(std::string_view bytes) {
  return accepts([bytes] { storage::Proof::parse(bytes, "input").check(); });
}

Seeds proof_seeds() {
  return {files_in("log-format-1", "proof.txt").front(), files_in("log-format-2", "proof.txt").front()};
}

bool run_ledger(std::string_view bytes) {
  return accepts([bytes] { cluster::decode_entries(bytes); });
}

Seeds ledger_seeds() {
  return cluster::encode_entries(std::vector<cluster::LedgerEntry>{
      storage::PrunedEvents{"final", "alice", {1, 300}, WallTime(std::chrono::hours(1))},
      cluster::HoldChange{"final", storage::Hold{{}, "appeal"}}, cluster::HoldChange{"final"},
      cluster::ErasedBatch{4096}});
}

const auto kTargets = std::to_array<Target>({
    {"batch", run_batch, batch_seeds},
    {"stored", run_stored, stored_seeds},
    {"protocol", run_protocol, protocol_seeds},
    {"ticket", run_ticket, ticket_seeds},
    {"claims", run_claims, claims_seeds},
    {"post", run_post, [] { return files_in("traces", ".jsonl"); }},
    {"http", run_http, http_seeds},
    {"subscription", run_subscription, subscription_seeds},
    {"webhook", run_webhook, webhook_seeds},
    {"game-message", run_game_message, game_message_seeds},
    {"trace", run_file, [] { return files_in("traces", ".jsonl"); }},
    {"unreal-log", run_file, [] { return files_in("unreal-logs", ".log"); }},
    {"checkpoint", run_checkpoint, [] { return files_in("log-format-1", "checkpoint.txt"); }},
    {"proof", run_proof, proof_seeds},
    {"statement", run_proof, [] { return files_in("log-format-2", "statement.txt"); }},
    {"ledger", run_ledger, ledger_seeds},
});

}  // namespace

std::span<const Target> all_targets() { return kTargets; }

}  // namespace hindsight::fuzz
