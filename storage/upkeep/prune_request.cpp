#include "storage/upkeep/prune_request.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <chrono>
#include <random>
#include <thread>

#include "storage/bytes/varint.hpp"
#include "storage/log/envelope.hpp"
#include "storage/upkeep/sealed_file.hpp"

namespace hindsight::storage {
namespace {

constexpr const char* kRequestEnding = ".prune";
constexpr const char* kOutcomeEnding = ".outcome";

std::filesystem::path made_folder(std::filesystem::path folder) {
  if (std::filesystem::create_directory(folder)) File(folder / "..", O_RDONLY | O_DIRECTORY).sync();
  return folder;
}

PruneOutcome take_outcome(ByteReader in) {
  PruneOutcome outcome{
      .erased_batches = in.varint(), .unerasable_batches = in.varint(), .failure = std::string(in.text())};
  for (std::uint64_t count = in.varint(); count != 0; --count) outcome.spared.emplace(in.text());
  while (!in.is_done()) {
    auto& by_source = outcome.events[std::string(in.text())];
    std::uint64_t& events = by_source[std::string(in.text())];
    events = in.varint();
  }
  return outcome;
}

}  // namespace

bool takes_requests(const std::filesystem::path& log) {
  const std::filesystem::path folder = log / kRequestsFolder;
  return std::filesystem::exists(folder) &&
         ::flock(File(folder, O_RDONLY).descriptor(), LOCK_SH | LOCK_NB) != 0;
}

std::string submit_request(const std::filesystem::path& log, const PruneRequest& request) {
  ByteWriter out;
  for (const auto& [match, sources] : request) {
    out.text(match);
    out.varint(sources.size());
    for (const std::string& source : sources) out.text(source);
  }
  std::string id = fmt::format("{:016x}-{:08x}", microseconds_of(wall_clock_now()), std::random_device()());
  write_sealed_file(made_folder(log / kRequestsFolder) / (id + kRequestEnding), out.view());
  return id;
}

PruneOutcome await_outcome(const std::filesystem::path& log, const std::string& id) {
  const std::filesystem::path path = log / kRequestsFolder / (id + kOutcomeEnding);
  for (bool is_served = true;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    if (const std::optional<std::string> stored = read_sealed_file(path)) {
      std::filesystem::remove(path);
      return take_outcome(ByteReader(*stored));
    }
    if (!std::exchange(is_served, takes_requests(log))) {
      throw Error(
          "the service that wrote {} stopped before it had finished; it will when it is started again",
          log.string());
    }
  }
}

RequestInbox::RequestInbox(const std::filesystem::path& log)
    : folder_(log / kRequestsFolder), lock_(lock_file(made_folder(folder_))) {
  // Whoever waited for these has given up.
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (entry.path().extension() == kOutcomeEnding) std::filesystem::remove(entry.path());
  }
}

std::set<std::string> RequestInbox::ids() const {
  std::set<std::string> ids;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, gone)) {
    if (entry.path().extension() == kRequestEnding) ids.insert(entry.path().stem());
  }
  return ids;
}

PruneRequest RequestInbox::read(const std::string& id) const {
  const std::string stored = read_sealed_file(folder_ / (id + kRequestEnding)).value_or("");
  PruneRequest request;
  for (ByteReader in(stored); !in.is_done();) {
    std::vector<std::string>& sources = request[std::string(in.text())];
    for (std::uint64_t count = in.varint(); count != 0; --count) sources.emplace_back(in.text());
  }
  return request;
}

void RequestInbox::answer(const std::string& id, const PruneOutcome& outcome) const {
  ByteWriter out;
  out.varint(outcome.erased_batches);
  out.varint(outcome.unerasable_batches);
  out.text(outcome.failure);
  out.varint(outcome.spared.size());
  for (const std::string& match : outcome.spared) out.text(match);
  for (const auto& [match, by_source] : outcome.events) {
    for (const auto& [source, events] : by_source) {
      out.text(match);
      out.text(source);
      out.varint(events);
    }
  }
  write_sealed_file(folder_ / (id + kOutcomeEnding), out.view());
}

void RequestInbox::remove(const std::string& id) const {
  std::filesystem::remove(folder_ / (id + kRequestEnding));
}

}  // namespace hindsight::storage
