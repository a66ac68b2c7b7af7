#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include <hindsight/publisher.hpp>

#include "schemas/batch/batch_file.hpp"
#include "schemas/batch/crc32.hpp"
#include "tests/replay/input/reading.hpp"
#include "tests/support/program.hpp"

namespace hindsight::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string record(Seq seq, std::string_view text = {}) {
  std::string bytes;
  batch_file::append_record(bytes, notes("m", "a", seq, seq, text).bytes);
  return bytes;
}

std::string first_release_record(Seq seq, std::string_view text = {}) {
  const std::string checked = record(seq, text);
  return "\x89HSB" + checked.substr(4, 4) + checked.substr(12);
}

// While it lives, no file of this process grows past a size, as on a disk that is full.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() { ::setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

class PublisherFile : public replay::Reading {
 protected:
  // The events, and in `warnings` only what this reading warned of.
  std::string read_afresh(const std::string& content) {
    warnings.clear();
    return read(content);
  }

  std::ptrdiff_t events_in_file() { return std::ranges::count(read_paths({path}), '\n'); }

  const std::string path = scratch / "play.hsb";
};

TEST(Crc32, IsThatOfZlib) {
  EXPECT_EQ(crc32(""), 0);
  EXPECT_EQ(crc32("123456789"), 0xCBF43926);
  EXPECT_EQ(crc32(std::string(32, '\xFF')), 0xFF6CAB0B);
}

TEST_F(PublisherFile, AnyFlippedBitCostsItsRecordAndIsReported) {
  const std::array<std::size_t, 2> sizes{record(1).size(), record(2).size()};
  const std::string whole = record(1) + record(2);
  const std::array<std::string, 2> without{read(record(2)), read(record(1))};
  for (std::size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    std::string damaged = whole;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1U << bit % 8));
    const std::size_t which = bit / 8 < sizes[0] ? 0 : 1;
    ASSERT_EQ(read_afresh(damaged), without.at(which)) << bit;
    ASSERT_THAT(
        warnings,
        ElementsAre(HasSubstr(fmt::format("{} bytes at offset {}", sizes.at(which), which * sizes[0]))));
  }
}

TEST_F(PublisherFile, ARecordTornAnywhereCostsOnlyItselfWhicheverReleaseWroteIt) {
  const std::string expected = read(record(1) + record(3) + record(4));
  for (const auto& [before, after] : {std::pair{&record, &record},
                                      {&first_release_record, &record},
                                      {&first_release_record, &first_release_record}}) {
    const std::string torn = before(2, {});
    for (std::size_t kept = 1; kept < torn.size(); ++kept) {
      ASSERT_EQ(read_afresh(before(1, {}) + torn.substr(0, kept) + after(3, {}) + after(4, {})), expected)
          << kept;
      ASSERT_THAT(warnings, ElementsAre(HasSubstr(fmt::format("out: {} byte", kept))));
    }
  }
}

TEST_F(PublisherFile, DamageOfAnyLengthIsPassedAndSummedUp) {
  const std::string expected = read(record(1) + record(2) + record(3));
  // Some of these put the next record across the edge of what the reader searches at once.
  for (std::size_t zeros = limits::kMaxBatchBytes - 24; zeros < limits::kMaxBatchBytes + 4; ++zeros) {
    ASSERT_EQ(read_afresh("xy" + record(1) + std::string(zeros, '\0') + record(2) +
                          std::string(4'000'000, '\xF8') + record(3)),
              expected);
    ASSERT_THAT(warnings, ElementsAre(HasSubstr(fmt::format("{} bytes in 3 places, the first at offset 0",
                                                            zeros + 4'000'002))));
  }
}

TEST_F(PublisherFile, OneWithNoWholeRecordIsAnErrorOnlyByItself) {
  EXPECT_THAT(read(record(1).substr(0, 30)), HasSubstr("holds no whole batch"));
  EXPECT_THAT(read("?" + record(1).substr(1)), HasSubstr("holds no whole batch"));
  EXPECT_EQ(read_paths(save({record(1).substr(0, 30), record(2)})), read(record(2)));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("1.txt is damaged")));
}

TEST_F(PublisherFile, TextThatLooksLikeARecordIsOnlyText) {
  const std::string_view text("\xC3\x89HSB\x10\0\0\0....HSBT", 17);
  EXPECT_EQ(read(first_release_record(1, text) + first_release_record(2, text)),
            read(record(1, text) + record(2, text)));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(PublisherFile, APublisherAppendsToAFileOfTheFirstRelease) {
  write_file(path, first_release_record(1) + first_release_record(2));
  Publisher::create({.file = path, .linger = 60s})->open_source({.match = "m"});
  EXPECT_EQ(events_in_file(), 4);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(PublisherFile, WhatAFullDiskRefusedIsWrittenOnceThereIsRoom) {
  const auto publisher = Publisher::create({.file = path});
  {
    const FileSizeLimit full(50);
    for (int source = 0; source < 3; ++source) publisher->open_source({.match = "m"});
    ASSERT_TRUE(eventually([&] { return publisher->flush(10ms).problem.starts_with("cannot write to"); }));
  }
  publisher->open_source({.match = "m"});
  EXPECT_EQ(publisher->flush(60s).problem, "");
  EXPECT_EQ(events_in_file(), 8);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("50 bytes at offset 0")));
}

TEST_F(PublisherFile, SeveralProcessesAppendAtOnce) {
  constexpr int kNotes = 200;
  std::array<pid_t, 3> writers{};
  for (pid_t& writer : writers) {
    writer = ::fork();
    if (writer != 0) continue;
    const auto publisher = Publisher::create({.file = path, .max_batch_age = 0ms, .blocking = true});
    const auto source = publisher->open_source({.match = "m"});
    for (int note = 1; note < kNotes; ++note) source->write(event::Note{std::string(40'000, 'x')});
    ::_exit(publisher->flush(60s) ? 0 : 1);
  }
  for (const pid_t writer : writers) {
    int status = -1;
    ::waitpid(writer, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_EQ(events_in_file(), kNotes * std::ssize(writers));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(PublisherFile, ASpoolIsSentButForItsDamageWhichIsReportedAndKept) {
  const std::string spool = scratch / "spool";
  std::filesystem::create_directory(spool);
  std::string flipped = record(4, "100");
  flipped[flipped.find("4100")] = '5';
  write_file(spool + "/spool-1.hsb", first_release_record(1) + first_release_record(2));
  write_file(spool + "/spool-2.hsb", record(3) + flipped + record(5));
  write_file(spool + "/spool-3.hsb", "");
  const RecorderProcess recorder(scratch / "log");
  const auto publisher = Publisher::create({.endpoints = {recorder.endpoint()}, .spool_directory = spool});
  EXPECT_THAT(publisher->flush(60s).problem, HasSubstr("spool-2.hsb is damaged"));
  EXPECT_THAT(stored_seqs(scratch / "log", "m", "a"), ElementsAre(1, 2, 3, 5));
  EXPECT_THAT(std::vector<std::filesystem::path>(std::filesystem::directory_iterator(spool), {}),
              testing::UnorderedElementsAre(spool + "/spool-2.damaged", spool + "/spool-3.damaged"));
}

}  // namespace
}  // namespace hindsight::test
