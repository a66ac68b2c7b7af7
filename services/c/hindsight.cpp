#include <mutex>
#include <sstream>

#include <hindsight/hindsight.h>
#include <hindsight/publisher.hpp>

#include "schemas/events/event_check.hpp"
#include "services/c/event_reader.hpp"

struct hindsight_publisher {
  std::unique_ptr<hindsight::Publisher> publisher;
};

struct hindsight_source {
  explicit hindsight_source(std::unique_ptr<hindsight::Source> opened)
      : source(std::move(opened)), name(source->name()), reader(*source) {}

  std::mutex mutex;
  std::unique_ptr<hindsight::Source> source;
  std::string name;
  hindsight::c::EventReader reader;
};

namespace {

using hindsight::c::text_of;

thread_local std::string last_error;

bool fail(std::string reason) {
  last_error = std::move(reason);
  return false;
}

hindsight::PublisherOptions publisher_options(const hindsight_publisher_options& given) {
  hindsight::PublisherOptions options;
  if (!text_of(given.endpoint).empty()) {
    options.endpoints.clear();
    std::istringstream list(given.endpoint);
    for (std::string endpoint; std::getline(list >> std::ws, endpoint, ',');)
      options.endpoints.push_back(endpoint);
  }
  options.file = text_of(given.file);
  options.credentials = {std::string(text_of(given.server_key)), std::string(text_of(given.secret_key_file))};
  options.ticket = text_of(given.ticket);
  options.spool_directory = text_of(given.spool_directory);
  if (given.source_buffer_bytes != 0) options.source_buffer_bytes = given.source_buffer_bytes;
  if (given.max_batch_age_ms != 0) options.max_batch_age = std::chrono::milliseconds(given.max_batch_age_ms);
  options.blocking = given.blocking;
  if (given.on_problem != nullptr) {
    options.on_problem = [tell = given.on_problem, context = given.context](std::string_view problem) {
      tell(context, std::string(problem).c_str());
    };
  }
  return options;
}

}  // namespace

const char* hindsight_last_error(void) { return last_error.c_str(); }
const char* hindsight_version(void) { return HINDSIGHT_VERSION; }

hindsight_publisher* hindsight_publisher_open(const hindsight_publisher_options* options) {
  constexpr std::size_t kMostBufferBytes = std::size_t{1} << 30U;
  const hindsight_publisher_options given = options != nullptr ? *options : hindsight_publisher_options{};
  if (given.source_buffer_bytes > kMostBufferBytes) {
    fail("source_buffer_bytes is above 1 GiB");
    return nullptr;
  }
  auto publisher = hindsight::Publisher::create(publisher_options(given), &last_error);
  return publisher ? new hindsight_publisher{std::move(publisher)} : nullptr;
}

bool hindsight_publisher_flush(hindsight_publisher* publisher, uint32_t timeout_ms) {
  if (publisher == nullptr) return fail("the publisher is null");
  hindsight::FlushResult result = publisher->publisher->flush(std::chrono::milliseconds(timeout_ms));
  return result || fail(std::move(result.problem));
}

uint64_t hindsight_publisher_dropped_events(const hindsight_publisher* publisher) {
  return publisher != nullptr ? publisher->publisher->stats().dropped_events : 0;
}

void hindsight_publisher_close(hindsight_publisher* publisher) { delete publisher; }

hindsight_source* hindsight_source_open(hindsight_publisher* publisher,
                                        const hindsight_source_options* options) {
  if (publisher == nullptr || options == nullptr) {
    fail("the publisher or the options are null");
    return nullptr;
  }
  hindsight::SourceOptions source{.match = std::string(text_of(options->match)),
                                  .name = std::string(text_of(options->name)),
                                  .role = static_cast<hindsight::Role>(options->role),
                                  .profile = static_cast<hindsight::Profile>(options->profile),
                                  .partial = options->partial,
                                  .covers_verdicts = options->covers_verdicts};
  hindsight::Names names;
  hindsight::EventCheck check;
  check.check_fields(hindsight::event::SourceStarted{.role = source.role, .profile = source.profile});
  for (std::size_t index = 0; options->labels != nullptr && index < options->labels_count; ++index) {
    const auto& [name, value] = source.labels.emplace_back(text_of(options->labels[index].name),
                                                           text_of(options->labels[index].value));
    check.check_fields(hindsight::Label{names.intern(name), names.intern(value)});
  }
  for (std::size_t index = 0; options->traits != nullptr && index < options->traits_count; ++index) {
    source.traits.emplace_back(text_of(options->traits[index]));
  }
  if (!check.passed()) {
    fail("source_started: " + check.problem());
    return nullptr;
  }
  return new hindsight_source(publisher->publisher->open_source(source));
}

const char* hindsight_source_name(const hindsight_source* source) {
  return source != nullptr ? source->name.c_str() : "";
}

void hindsight_source_set_clock(hindsight_source* source, uint64_t frame, double seconds) {
  if (source == nullptr) return;
  const std::scoped_lock lock(source->mutex);
  source->source->set_clock(frame, seconds);
}

bool hindsight_write(hindsight_source* source, uint32_t type, const void* event, size_t fields) {
  if (source == nullptr || event == nullptr) return fail("the source or the event is null");
  const std::scoped_lock lock(source->mutex);
  hindsight::Event read;
  if (!source->reader.read_event(type, event, fields, read.body)) {
    source->source->write(hindsight::event::Unknown{});
    return fail("this library has no event type " + std::to_string(type));
  }
  // One that is not valid is written too. The publisher drops it, and the gap keeps the rules from judging
  // the game by an event that is missing.
  source->source->write(read.body);
  const hindsight::EventCheck check(read);
  return check.passed() || fail(std::string(hindsight::type_name(read.body)) + ": " + check.problem());
}

void hindsight_source_close(hindsight_source* source, const char* reason) {
  if (source != nullptr) source->source->stop(text_of(reason));
  delete source;
}
