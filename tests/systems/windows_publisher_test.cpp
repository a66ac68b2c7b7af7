#include <gmock/gmock.h>

#include <cstdlib>

#include <hindsight/hindsight.h>
#include <hindsight/publisher.hpp>

// tests/systems/windows runs this under Wine beside a recorder on Linux, and then checks what was stored, and
// the names of the files.
namespace hindsight {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr const char* kKeyFile = "ключ 鍵.key";

std::string setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing changes it.
  return value != nullptr ? value : "";
}

PublisherOptions to_recorder() {
  return {.endpoints = {setting("RECORDER_ENDPOINT")}, .credentials = {setting("RECORDER_KEY"), kKeyFile}};
}

FlushResult play(PublisherOptions options, const std::string& match, std::chrono::seconds patience = 60s) {
  options.blocking = true;
  std::string error;
  const auto publisher = Publisher::create(std::move(options), &error);
  if (!publisher) return {error};
  const auto source = publisher->open_source({.match = match, .name = "alice"});
  for (int frame = 0; frame < 20'000; ++frame) {
    source->set_clock(frame, frame / 60.0);
    source->write(event::Note{"a line\r\nand a \x1a, which ends a file that is read as text"});
  }
  source->stop();
  return publisher->flush(patience);
}

TEST(OnWindows, PublishesWithAKeyWhosePathIsUtf8) { EXPECT_EQ(play(to_recorder(), "by-key").problem, ""); }

TEST(OnWindows, PublishesWithATicket) {
  PublisherOptions options = to_recorder();
  options.credentials.secret_key_file.clear();
  options.ticket = setting("TICKET");
  EXPECT_EQ(play(options, "by-ticket").problem, "");
  EXPECT_THAT(play(options, "another").problem, HasSubstr("the ticket is for"));
}

TEST(OnWindows, ALaterPublisherSendsASpoolWhosePathIsUtf8) {
  PublisherOptions options = to_recorder();
  options.spool_directory = "en attente é 待";
  PublisherOptions cut_off = options;
  cut_off.credentials.server_key = std::string(40, '1');
  EXPECT_THAT(play(cut_off, "spooled", 1s).problem, HasSubstr("handshake"));
  EXPECT_EQ(Publisher::create(options)->flush(60s).problem, "");
}

TEST(OnWindows, WritesAFileWhosePathIsUtf8) {
  EXPECT_EQ(play({.file = "partie é 試合.hsb"}, "m").problem, "");
}

TEST(OnWindows, NamesAPathThatCannotBeUsed) {
  EXPECT_THAT(play({.file = "nulle part é/x\xff.hsb"}, "m").problem, HasSubstr("nulle part é"));
  EXPECT_THAT(play({.credentials = {setting("RECORDER_KEY"), "clé"}}, "m").problem, HasSubstr("clé"));
}

TEST(OnWindows, TheDllPublishes) {
  const PublisherOptions given = to_recorder();
  hindsight_publisher_options options{};
  options.endpoint = given.endpoints.front().c_str();
  options.server_key = given.credentials.server_key.c_str();
  options.secret_key_file = kKeyFile;
  hindsight_publisher* publisher = hindsight_publisher_open(&options);
  hindsight_source_options about{};
  about.match = "from-c";
  about.name = "alice";
  hindsight_source* source = hindsight_source_open(publisher, &about);
  const hindsight_note note{"hello"};
  EXPECT_TRUE(hindsight_write_note(source, &note)) << hindsight_last_error();
  hindsight_source_close(source, "done");
  EXPECT_TRUE(hindsight_publisher_flush(publisher, 60'000)) << hindsight_last_error();
  hindsight_publisher_close(publisher);
}

}  // namespace
}  // namespace hindsight
