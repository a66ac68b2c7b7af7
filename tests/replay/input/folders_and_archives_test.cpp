#include <archive.h>
#include <archive_entry.h>

#include <filesystem>

#include "schemas/batch/batch_file.hpp"
#include "schemas/events/limits.hpp"
#include "storage/log/log_writer.hpp"
#include "tests/replay/input/reading.hpp"

namespace hindsight::replay {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Files = std::vector<std::pair<std::string, std::string>>;

std::string packed(const char* format, const char* filter, const Files& files) {
  std::string bytes(1 << 20, '\0');
  std::size_t size = 0;
  archive* const out = archive_write_new();
  EXPECT_EQ(archive_write_set_format_by_name(out, format), ARCHIVE_OK);
  if (filter != nullptr) archive_write_add_filter_by_name(out, filter);
  archive_write_set_bytes_in_last_block(out, 1);
  archive_write_open_memory(out, bytes.data(), bytes.size(), &size);
  for (const auto& [name, content] : files) {
    archive_entry* const header = archive_entry_new();
    archive_entry_set_pathname(header, name.c_str());
    archive_entry_set_filetype(header, name.ends_with('/') ? AE_IFDIR : AE_IFREG);
    archive_entry_set_size(header, static_cast<la_int64_t>(content.size()));
    archive_write_header(out, header);
    archive_write_data(out, content.data(), content.size());
    archive_entry_free(header);
  }
  archive_write_free(out);
  return bytes.substr(0, size);
}

std::string gzipped(const std::string& content) { return packed("raw", "gzip", {{"x", content}}); }

std::string note_line(const std::string& text) {
  return R"({"source":"alice","type":"note","text":")" + text + "\"}\n";
}

std::string run_with(const std::string& text) {
  return "{\"source\":\"alice\",\"type\":\"source_started\",\"role\":\"client\"}\n" + note_line(text);
}

std::string log_of_rejection(int key) {
  return "LogAbilitySystem: Verbose: ClientActivateAbilityFailed_Implementation. PredictionKey :" +
         std::to_string(key);
}

class Folder : public Reading {
 protected:
  std::string put(const std::string& name, const std::string& content) {
    const std::filesystem::path path = scratch / name;
    std::filesystem::create_directories(path.parent_path());
    return test::write_file(path, content);
  }
  std::string read_folder() { return read_paths({scratch.path()}); }
};

TEST_F(Reading, EveryKindOfFileReadsTheSameCompressedOrInAnArchive) {
  std::string batches;
  batch_file::append_record(batches, test::notes("m", "a", 1, 3).bytes);
  const std::string trace = run_with("x");
  for (const std::string& plain : {trace, utf16_bytes(std::u16string(trace.begin(), trace.end()), false),
                                   batches, log_of_rejection(1)}) {
    const std::string expected = read(plain);
    ASSERT_THAT(expected, HasSubstr("\"seq\":2"));
    for (const char* filter : {"gzip", "bzip2", "xz", "zstd", "lz4"})
      EXPECT_EQ(read(packed("raw", filter, {{"x", plain}})), expected) << filter;
    for (const char* format : {"zip", "pax", "7zip"})
      EXPECT_EQ(read(packed(format, nullptr, {{"d/", ""}, {"d/1.log", plain}})), expected) << format;
    EXPECT_EQ(read(packed("pax", "gzip", {{"1.log.gz", gzipped(plain)}})), expected);
  }
}

TEST_F(Reading, AnArchiveIsReadAsAFolder) {
  EXPECT_THAT(
      read(packed("zip", nullptr,
                  {{"A.log", log_of_rejection(1)}, {"README", "hi"}, {"B.log", log_of_rejection(2)}})),
      AllOf(HasSubstr(R"("match":"A")"), HasSubstr(R"("match":"B")")));
  EXPECT_THAT(notes, ElementsAre(HasSubstr("1.txt/README")));
  EXPECT_THAT(read(packed("pax", nullptr, {{"t.jsonl", run_with("x") + "oops\n"}})),
              HasSubstr("1.txt/t.jsonl:3: "));
}

TEST_F(Reading, AHindsightLogInAnArchiveMustBeUnpacked) {
  Files files{{"d/LOCK", ""}, {"d/HINDSIGHT", "format 1\nid 0\n"}, {"d/CURRENT", "MANIFEST-000001\n"}};
  const auto advises = AllOf(HasSubstr("1.txt/d is a Hindsight log"), HasSubstr("unpack it"));
  EXPECT_THAT(read(packed("pax", "gzip", files)), advises);
  files.emplace_back("a.jsonl", run_with("x"));
  EXPECT_THAT(read(packed("zip", nullptr, files)), HasSubstr(R"("text":"x")"));
  EXPECT_THAT(warnings, ElementsAre(advises));
  EXPECT_THAT(notes, IsEmpty());
}

TEST_F(Reading, APackedFileThatWasCutOffIsAnError) {
  std::string trace;
  for (int line = 0; line < 3000; ++line) trace += note_line(std::to_string(line * 7919));
  for (const std::string& whole :
       {gzipped(trace), packed("raw", "zstd", {{"x", trace}}), packed("raw", "xz", {{"x", trace}}),
        packed("zip", nullptr, {{"t", trace}}), packed("pax", nullptr, {{"t", trace}})})
    EXPECT_THAT(read(whole.substr(0, whole.size() / 2)),
                testing::ContainsRegex("cannot read or unpack .*1.txt"));
}

TEST_F(Reading, UnpackingStopsAtTheLimits) {
  EXPECT_THAT(read(gzipped(run_with(std::string(8 * limits::kMaxLineBytes, 'x')))),
              HasSubstr("1.txt:2: the line is longer"));
  std::string nested = run_with("x");
  for (int depth = 0; depth < 5; ++depth) nested = packed("zip", nullptr, {{"z", nested}});
  EXPECT_THAT(read(nested), HasSubstr("more than 4 archives"));
}

TEST_F(Folder, MeansTheTracesAndLogsInItAndNamesTheRest) {
  put("a.jsonl", run_with("x"));
  put("deep/Game.log.gz", gzipped(log_of_rejection(1)));
  put("README.md", "Try this:\n" + run_with("y"));
  put("package.json", R"({"type":"module","nested":{"source":"x"}})");
  put("quit.cpp", "void LogWriter::quit();");
  put("picture.png", std::string("\x89PNG\0\0", 6));
  std::filesystem::create_directory_symlink(scratch.path(), scratch / "loop");
  {
    storage::LogWriter log(scratch / "stored");
    log.store(test::notes("kept", "a", 1, 1).bytes);
    log.commit();
  }
  EXPECT_THAT(read_folder(), AllOf(HasSubstr(R"("match":"default")"), HasSubstr(R"("match":"Game")"),
                                   HasSubstr(R"("match":"kept")"), Not(HasSubstr(R"("text":"y")"))));
  EXPECT_THAT(notes,
              ElementsAre(testing::ContainsRegex("README.md, .*package.json, .*picture.png, .*quit.cpp")));

  std::filesystem::remove(scratch / "stored/HINDSIGHT");
  EXPECT_THAT(read_folder(), HasSubstr("damaged"));
}

TEST_F(Folder, ADamagedTraceInItIsAnErrorEvenInItsFirstLine) {
  put("a.jsonl", run_with("x"));
  for (const char* name : {"b.txt", "b.jsonl"}) {
    put(name, replaced(run_with("x"), "client", "spectator"));
    EXPECT_THAT(read_folder(), HasSubstr(name + std::string(":1: field \"role\"")));
  }
}

TEST_F(Folder, WithNothingToCheckIsAnError) {
  EXPECT_THAT(read_folder(), HasSubstr("holds no trace or log"));
  put("README", "hi");
  EXPECT_THAT(read_folder(), HasSubstr("holds no trace or log"));
}

TEST_F(Folder, TwoRunsOfOneMatchInItAreReadApart) {
  put("a.jsonl", run_with("x"));
  put("copy.jsonl", run_with("x"));
  EXPECT_THAT(read_folder(), HasSubstr(R"("match":"default")"));
  EXPECT_THAT(warnings, IsEmpty());
  put("copy.jsonl", run_with("y"));
  EXPECT_THAT(read_folder(), testing::ContainsRegex(
                                 "default@[^\n]*a.jsonl[^\n]*\"x\".*default@[^\n]*copy.jsonl[^\n]*\"y\""));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("different runs of match \"default\"")));
}

TEST_F(Folder, ThePartsOfAMatchAreJoinedInCountingOrderAndTheUserIsTold) {
  put("part-9", run_with("x"));
  put("part-10", note_line("y"));
  EXPECT_THAT(read_folder(), HasSubstr(R"("seq":3,"frame":0,"time":0,"type":"note","text":"y")"));
  EXPECT_THAT(warnings, ElementsAre(testing::ContainsRegex("part-10:1: .* going on from .*part-9")));
}

TEST_F(Folder, TwoUnrealLogsOfOneNameAreReadApart) {
  EXPECT_THAT(read_paths({put("a/Game.log", log_of_rejection(1)), put("b/Game.log", log_of_rejection(2))}),
              testing::ContainsRegex("Game@[^\n]*a/Game.log.*Game@[^\n]*b/Game.log"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("different runs of match \"Game\"")));
}

TEST_F(Reading, TwoRunsThatAreNamedTogetherAreRefusedWithAdvice) {
  EXPECT_THAT(read_paths(save({run_with("x"), run_with("y")})), HasSubstr("separate runs"));
}

TEST_F(Reading, AmongSeveralInputsOneWithNothingToCheckIsANote) {
  const std::string quiet = "LogInit: Display: Starting\n";
  EXPECT_THAT(read_paths(save({quiet, run_with("x")})), HasSubstr(R"("text":"x")"));
  EXPECT_THAT(notes, ElementsAre(AllOf(HasSubstr("1.txt is an Unreal log with no"),
                                       HasSubstr("-FullStdOutLogOutput"))));
  EXPECT_THAT(read_paths(save({quiet, quiet})), HasSubstr("there is nothing to check"));
  EXPECT_THAT(read_paths(save({"hi", run_with("x")})), HasSubstr("1.txt is not a trace"));
}

}  // namespace
}  // namespace hindsight::replay
