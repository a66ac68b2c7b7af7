// Whether cost stays in step with size, from 10 to 100 million events.

#include <future>

#include "base/os/file.hpp"
#include "base/os/temporary_directory.hpp"
#include "services/sender/blocking_sender.hpp"
#include "tests/benchmarks/comparison/product.hpp"
#include "tests/benchmarks/comparison/sections.hpp"
#include "tests/benchmarks/comparison/table.hpp"

namespace hindsight::comparison {
namespace {

// A match of this length has about 10,000 events.
constexpr double kShortMatchSeconds = 41;

// A play's batches in a file, since they may not fit in memory.
class FiledPlay {
 public:
  explicit FiledPlay(const Play& play) {
    play.run([this](const SealedBatch& batch) {
      file_.write(batch.bytes);
      sizes_.push_back(batch.bytes.size());
      events_ += batch.header.events();
    });
    file_.sync();
  }

  double events() const { return static_cast<double>(events_); }

  double seconds_to_send(const std::string& endpoint) const {
    BlockingSender sender({.endpoints = {endpoint}}, std::chrono::minutes(1));
    const Clock::time_point start = Clock::now();
    std::uint64_t offset = 0;
    for (const std::size_t size : sizes_) {
      std::string batch(size, '\0');
      offset += file_.read_at(offset, batch);
      sender.send(std::move(batch));
    }
    sender.finish();
    return seconds_since(start);
  }

 private:
  File file_ = File::temporary();
  std::vector<std::size_t> sizes_;
  std::uint64_t events_ = 0;
};

// The same play at two sizes.
struct Growth {
  std::string what;
  FiledPlay small;
  FiledPlay large;
};

// Leaves the large play in `log`.
void compare_sizes(const Effort& effort, const Growth& growth, const std::string& log) {
  struct Figures {
    double ingest_rate = 0;
    double seconds = 0;
    double mebibytes = 0;
  };
  const auto measure = [&](const FiledPlay& play, int runs) {
    const auto send = [&play](const std::string& endpoint) { return play.seconds_to_send(endpoint); };
    std::array<std::vector<double>, 3> samples;
    for (int run = 0; run < runs; ++run) {
      samples[0].push_back(play.events() / record(log, send).checked_seconds);
      const Verified verified = run_verify({log});
      samples[1].push_back(verified.seconds);
      samples[2].push_back(verified.peak_mebibytes);
    }
    return Figures{median(samples[0]), median(samples[1]), median(samples[2])};
  };
  const Figures small = measure(growth.small, effort.runs);
  const Figures large = measure(growth.large, 1);

  print_title(fmt::format("From {:.1f} to {:.1f} M events, as {}", growth.small.events() / 1e6,
                          growth.large.events() / 1e6, growth.what));
  print_row("Stored and checked live",
            fmt::format("{:.2f} to {}", small.ingest_rate / 1e6, events_a_second(large.ingest_rate)),
            Target::at_least(large.ingest_rate / small.ingest_rate, 0.8));
  print_row("`verify`, time", fmt::format("{:.1f} to {:.1f} s", small.seconds, large.seconds),
            Target::at_most(large.seconds / small.seconds, 11));
  print_row("`verify`, memory", fmt::format("{:.0f} to {:.0f} MiB", small.mebibytes, large.mebibytes),
            Target::at_most(large.mebibytes / small.mebibytes, 1.25));
  print_bounded_row("`verify`, memory at the larger size", large.mebibytes, "MiB", 256);
}

void compare_one_match(const Effort& effort, Play play, const std::string& crowded_log) {
  const std::uint64_t matches = std::exchange(play.matches, 1);
  const TemporaryDirectory scratch;
  const std::string own_log = scratch / "log";
  record(own_log, Workload(play));
  const std::vector<double> seconds =
      medians(4 * effort.runs, {[&] { return run_verify({own_log, "--match", "a1"}).seconds; },
                                [&] { return run_verify({crowded_log, "--match", "a1"}).seconds; }});
  print_row(fmt::format("`verify` of one match, alone and out of {}", matches),
            fmt::format("{:.0f} and {:.0f} ms", 1e3 * seconds[0], 1e3 * seconds[1]),
            Target::at_most(seconds[1] / seconds[0], 2));
}

}  // namespace

void measure_scale(const Effort& effort) {
  const std::size_t batch_events = effort.large_batches().batch_events;
  const auto many = [&](std::uint64_t matches) {
    return Play{effort.scaled(matches), kShortMatchSeconds, batch_events};
  };
  const auto one = [&](double lengths) {
    return Play{1, lengths * kShortMatchSeconds * effort.size, batch_events};
  };
  auto playing = std::async(std::launch::async, [&] {
    return Growth{"one long match", FiledPlay(one(1000)), FiledPlay(one(10'000))};
  });
  const Growth wider{"many matches", FiledPlay(many(1000)), FiledPlay(many(10'000))};
  const Growth longer = playing.get();

  const TemporaryDirectory scratch;
  const std::string log = scratch / "log";
  compare_sizes(effort, wider, log);
  compare_one_match(effort, many(10'000), log);
  compare_sizes(effort, longer, log);
}

}  // namespace hindsight::comparison
