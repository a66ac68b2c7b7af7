#include "services/subscriber/feed_protocol.hpp"

#include "base/error/error.hpp"
#include "schemas/batch/aligned_bytes.hpp"
#include "schemas/feed_generated.h"

namespace hindsight::feed {
namespace {

constexpr const char* kRequestIdentifier = "HSRQ";
constexpr const char* kPageIdentifier = "HSPG";
constexpr std::size_t kMostRequestBytes = std::size_t{64} << 10U;

static_assert(static_cast<int>(Message::Kind::pruned) == static_cast<int>(wire::MessageKind::pruned));
static_assert(static_cast<int>(Verb::read_stamp) == static_cast<int>(wire::Verb::MAX));
static_assert(static_cast<int>(Fit::left_out) == static_cast<int>(wire::Fit::MAX));

using Strings = flatbuffers::Vector<flatbuffers::Offset<flatbuffers::String>>;

std::string_view view_of(const flatbuffers::String* text) { return flatbuffers::GetStringView(text); }

// Entries may share one string, so a small request could unfold into a large one.
bool read_list(const Strings* list, std::vector<std::string>& into) {
  if (list == nullptr) return true;
  std::size_t bytes = 0;
  for (const flatbuffers::String* text : *list) {
    bytes += text->size();
    if (bytes > kMostRequestBytes) return false;
    into.push_back(text->str());
  }
  return true;
}

wire::Cursor stored_cursor(Cursor cursor) { return {cursor.position, cursor.number}; }

std::optional<Cursor> cursor_of(const wire::Cursor* stored) {
  if (stored == nullptr) return std::nullopt;
  const auto cursor = load_unaligned<wire::Cursor>(reinterpret_cast<const std::uint8_t*>(stored));
  return Cursor{cursor.position(), cursor.number()};
}

flatbuffers::Offset<wire::Finding> add_finding(flatbuffers::FlatBufferBuilder& buffer,
                                               const LiveFinding& finding) {
  const auto id = buffer.CreateString(finding.id);
  const auto rule = buffer.CreateString(finding.rule);
  const auto severity = buffer.CreateString(finding.severity);
  const auto message = buffer.CreateString(finding.message);
  const auto json = buffer.CreateString(finding.json);
  return wire::CreateFinding(buffer, id, rule, severity, finding.seq, finding.key, message, json);
}

flatbuffers::Offset<wire::Message> add_message(flatbuffers::FlatBufferBuilder& buffer,
                                               const WireMessage& framed) {
  const Message& message = framed.message;
  flatbuffers::Offset<flatbuffers::Vector<std::uint8_t>> batch;
  if (!framed.batch.empty()) {
    buffer.ForceVectorAlignment(framed.batch.size(), 1, alignof(std::uint64_t));
    batch =
        buffer.CreateVector(reinterpret_cast<const std::uint8_t*>(framed.batch.data()), framed.batch.size());
  }
  const auto finding = message.kind == Message::Kind::finding ? add_finding(buffer, message.finding) : 0;
  const auto match = buffer.CreateString(message.match);
  const auto source = buffer.CreateString(message.source);
  const auto reason = message.reason.empty() ? 0 : buffer.CreateString(message.reason);
  const wire::Cursor end = stored_cursor(framed.end.value_or(Cursor()));
  return wire::CreateMessage(buffer, static_cast<wire::MessageKind>(message.kind), message.position,
                             framed.number, match, source, message.first_seq, message.last_seq, batch,
                             finding, framed.end ? &end : nullptr, reason);
}

WireMessage read_message(const wire::Message& stored) {
  WireMessage framed{{.kind = static_cast<Message::Kind>(stored.kind()),
                      .position = stored.position(),
                      .match = view_of(stored.match()),
                      .source = view_of(stored.source()),
                      .first_seq = stored.first_seq(),
                      .last_seq = stored.last_seq(),
                      .reason = view_of(stored.reason())},
                     stored.number()};
  if (const auto* batch = stored.batch())
    framed.batch = {reinterpret_cast<const char*>(batch->data()), batch->size()};
  if (const wire::Finding* finding = stored.finding()) {
    framed.message.finding = {view_of(finding->id()),  view_of(finding->rule()), view_of(finding->severity()),
                              finding->seq(),          finding->key(),           view_of(finding->message()),
                              view_of(finding->json())};
  }
  framed.end = cursor_of(stored.end());
  return framed;
}

// The table that `add` makes of each item. An empty list is left out.
template <class Item, class Add>
auto add_tables(flatbuffers::FlatBufferBuilder& buffer, const std::vector<Item>& items, Add add) {
  std::vector<std::invoke_result_t<Add, const Item&>> tables;
  tables.reserve(items.size());
  for (const Item& item : items) tables.push_back(add(item));
  return items.empty() ? decltype(buffer.CreateVector(tables))() : buffer.CreateVector(tables);
}

// What `read` makes of each table. Tables may share their parts, so `read` takes the size of what it copies
// out of `room`. False once that is used up.
template <class Tables, class Item, class Read>
bool read_tables(const Tables* tables, std::vector<Item>& into, const std::int64_t& room, Read read) {
  if (tables == nullptr) return true;
  into.reserve(tables->size());
  for (const auto* table : *tables) {
    into.push_back(read(*table));
    if (room < 0) return false;
  }
  return true;
}

std::string copy_of(const flatbuffers::String* text, std::int64_t& room) {
  room -= static_cast<std::int64_t>(view_of(text).size());
  return std::string(view_of(text));
}

flatbuffers::Optional<std::int64_t> stored_time(std::optional<WallTime> time) {
  if (!time) return flatbuffers::nullopt;
  return time->time_since_epoch().count();
}

flatbuffers::Offset<wire::Query> add_query(flatbuffers::FlatBufferBuilder& buffer, const Query& query) {
  const auto match = buffer.CreateString(query.match);
  const auto source = buffer.CreateString(query.source);
  const auto after = buffer.CreateString(query.after);
  const auto labels = add_tables(buffer, query.labels, [&](const auto& label) {
    const auto name = buffer.CreateString(label.first);
    return wire::CreateWantedLabel(buffer, name, buffer.CreateString(label.second));
  });
  return wire::CreateQuery(buffer, match, source, after, query.from, query.bytes, labels,
                           stored_time(query.since), stored_time(query.until));
}

bool read_query(const wire::Query* stored, Query& query) {
  if (stored == nullptr) return true;
  std::int64_t room = kMostRequestBytes;
  query = {copy_of(stored->match(), room), copy_of(stored->source(), room), copy_of(stored->after(), room),
           stored->from(), stored->bytes()};
  if (const auto since = stored->since()) query.since = WallTime(WallTime::duration(*since));
  if (const auto until = stored->until()) query.until = WallTime(WallTime::duration(*until));
  return read_tables(stored->labels(), query.labels, room, [&](const wire::WantedLabel& label) {
    return std::pair(copy_of(label.name(), room), copy_of(label.value(), room));
  });
}

flatbuffers::Offset<wire::ListedSource> add_listed_source(flatbuffers::FlatBufferBuilder& buffer,
                                                          const ListedSource& source) {
  std::vector<wire::SeqSpan> spans;
  spans.reserve(source.readable.size());
  for (const auto& [first, last] : source.readable) spans.emplace_back(first, last);
  const auto name = buffer.CreateString(source.name);
  return wire::CreateListedSource(buffer, name, source.first_received.time_since_epoch().count(),
                                  source.last_seq, buffer.CreateVectorOfStructs(spans), source.leaves_gap);
}

ListedSource read_listed_source(const wire::ListedSource& stored, std::int64_t& room) {
  ListedSource source{copy_of(stored.name(), room), WallTime(WallTime::duration(stored.first_received())),
                      stored.last_seq()};
  const std::size_t spans = stored.readable() != nullptr ? stored.readable()->size() : 0;
  room -= static_cast<std::int64_t>(spans * sizeof(wire::SeqSpan));
  source.leaves_gap = stored.leaves_gap();
  source.readable.reserve(spans);
  for (std::size_t place = 0; place < spans; ++place) {
    const auto span =
        load_unaligned<wire::SeqSpan>(stored.readable()->Data() + place * sizeof(wire::SeqSpan));
    source.readable.push_back({span.first(), span.last()});
  }
  return source;
}

// Unless they share their parts, the lists are no larger than the frame that they came in.
bool read_listings(const wire::Page& stored, std::size_t frame_bytes, Page& page) {
  auto room = static_cast<std::int64_t>(frame_bytes);
  const auto read_name = [&](const wire::ListedName& name) {
    return ListedName{copy_of(name.name(), room), cursor_of(name.cursor()).value_or(Cursor()),
                      name.members()};
  };
  const auto read_match = [&](const wire::ListedMatch& match) {
    return ListedMatch{copy_of(match.name(), room), static_cast<Fit>(match.fit())};
  };
  return read_tables(stored.names(), page.names, room, read_name) &&
         read_tables(stored.matches(), page.matches, room, read_match) &&
         read_tables(stored.sources(), page.sources, room,
                     [&](const wire::ListedSource& source) { return read_listed_source(source, room); });
}

}  // namespace

bool is_request(std::string_view frame) {
  return frame.size() >= AlignedBytes::kSmallestBuffer &&
         flatbuffers::BufferHasIdentifier(frame.data(), kRequestIdentifier);
}

std::size_t encoded_size(const WireMessage& framed) {
  constexpr std::size_t kFixedBytes = 128;
  const Message& message = framed.message;
  return kFixedBytes + message.match.size() + message.source.size() + framed.batch.size() +
         message.finding.message.size() + message.finding.json.size();
}

std::string encode(const FeedRequest& request) {
  flatbuffers::FlatBufferBuilder buffer(256);
  const auto name = buffer.CreateString(request.name);
  const auto log = buffer.CreateString(request.log);
  const auto mark = buffer.CreateString(request.mark);
  const auto matches = buffer.CreateVectorOfStrings(request.matches);
  const auto sources = buffer.CreateVectorOfStrings(request.sources);
  const wire::Cursor cursor = stored_cursor(request.cursor.value_or(Cursor()));
  const auto group = request.group.empty() ? 0 : buffer.CreateString(request.group);
  const auto query = request.verb < Verb::list_names ? 0 : add_query(buffer, request.query);
  buffer.Finish(wire::CreateFeedRequest(
                    buffer, request.version, request.id, static_cast<wire::Verb>(request.verb), name,
                    request.cursor ? &cursor : nullptr, log, request.token, request.events, request.findings,
                    matches, sources, request.follow, request.until, mark, group, request.member,
                    static_cast<std::uint32_t>(request.lease.count()), request.epoch, query),
                kRequestIdentifier);
  return std::string(finished_bytes(buffer));
}

std::string encode(const Page& page) {
  std::size_t bytes = 256;
  for (const WireMessage& framed : page.messages) bytes += encoded_size(framed);
  flatbuffers::FlatBufferBuilder buffer(bytes);
  std::vector<flatbuffers::Offset<wire::Message>> messages;
  messages.reserve(page.messages.size());
  for (const WireMessage& framed : page.messages) messages.push_back(add_message(buffer, framed));
  const wire::Cursor cursor = stored_cursor(page.cursor);
  const auto list = buffer.CreateVector(messages);
  const auto refusal = page.refusal.empty() ? 0 : buffer.CreateString(page.refusal);
  const auto log = buffer.CreateString(page.log);
  const auto mark = buffer.CreateString(page.mark);
  const auto names = add_tables(buffer, page.names, [&](const ListedName& name) {
    const wire::Cursor place = stored_cursor(name.cursor);
    return wire::CreateListedName(buffer, buffer.CreateString(name.name), &place, name.members);
  });
  const auto matches = add_tables(buffer, page.matches, [&](const ListedMatch& match) {
    return wire::CreateListedMatch(buffer, buffer.CreateString(match.name),
                                   static_cast<wire::Fit>(match.fit));
  });
  const auto sources = add_tables(
      buffer, page.sources, [&](const ListedSource& source) { return add_listed_source(buffer, source); });
  buffer.Finish(wire::CreatePage(buffer, kProtocolVersion, page.id, refusal, page.passing, log, page.token,
                                 &cursor, page.size, page.finished, list, mark, page.epoch, page.resume,
                                 names, matches, page.restricted, sources, page.stamp),
                kPageIdentifier);
  return std::string(finished_bytes(buffer));
}

std::string encode(const WireMessage& framed) {
  flatbuffers::FlatBufferBuilder buffer(encoded_size(framed));
  wire::FinishMessageBuffer(buffer, add_message(buffer, framed));
  return std::string(finished_bytes(buffer));
}

std::string encode_heartbeat(Cursor end) {
  flatbuffers::FlatBufferBuilder buffer(128);
  const wire::Cursor cursor = stored_cursor(end);
  wire::MessageBuilder message(buffer);
  message.add_kind(wire::MessageKind::heartbeat);
  message.add_position(end.position == 0 ? 0 : end.position - 1);
  message.add_end(&cursor);
  wire::FinishMessageBuffer(buffer, message.Finish());
  return std::string(finished_bytes(buffer));
}

std::optional<FeedRequest> decode_request(std::string_view frame) {
  if (frame.size() > kMostRequestBytes) return std::nullopt;
  AlignedBytes aligned;
  const auto* stored = aligned.verified_root<wire::FeedRequest>(frame, kRequestIdentifier);
  if (stored == nullptr) return std::nullopt;
  FeedRequest request{.version = stored->version(),
                      .id = stored->id(),
                      .verb = static_cast<Verb>(stored->verb()),
                      .name = flatbuffers::GetString(stored->name()),
                      .cursor = cursor_of(stored->cursor()),
                      .log = flatbuffers::GetString(stored->log()),
                      .token = stored->token(),
                      .events = stored->events(),
                      .findings = stored->findings(),
                      .follow = stored->follow(),
                      .until = stored->until(),
                      .mark = flatbuffers::GetString(stored->mark()),
                      .group = flatbuffers::GetString(stored->group()),
                      .member = stored->member(),
                      .lease = std::chrono::milliseconds(stored->lease()),
                      .epoch = stored->epoch()};
  if (!read_list(stored->matches(), request.matches) || !read_list(stored->sources(), request.sources) ||
      !read_query(stored->query(), request.query))
    return std::nullopt;
  return request;
}

std::optional<Page> decode_page(const std::string& frame) {
  AlignedBytes aligned;
  const auto* stored = aligned.verified_root<wire::Page>(frame, kPageIdentifier);
  if (stored == nullptr) return std::nullopt;
  Page page{.id = stored->id(),
            .refusal = flatbuffers::GetString(stored->refusal()),
            .passing = stored->passing(),
            .log = flatbuffers::GetString(stored->log()),
            .token = stored->token(),
            .cursor = cursor_of(stored->cursor()).value_or(Cursor()),
            .size = stored->size(),
            .finished = stored->finished(),
            .mark = flatbuffers::GetString(stored->mark()),
            .epoch = stored->epoch(),
            .resume = stored->resume(),
            .restricted = stored->restricted(),
            .stamp = stored->stamp()};
  if (!read_listings(*stored, frame.size(), page)) return std::nullopt;
  if (stored->messages() == nullptr) return page;
  page.messages.reserve(stored->messages()->size());
  for (const wire::Message* message : *stored->messages()) {
    if (!page.messages.emplace_back(read_message(*message)).end) return std::nullopt;
  }
  return page;
}

WireMessage decode_message(const std::string& frame) {
  AlignedBytes aligned;
  const auto* stored = aligned.verified_root<wire::Message>(frame, wire::MessageIdentifier());
  if (stored == nullptr) throw Error("a message of the feed is malformed");
  return read_message(*stored);
}

}  // namespace hindsight::feed
