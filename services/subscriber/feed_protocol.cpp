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
static_assert(static_cast<int>(Verb::acknowledge) == static_cast<int>(wire::Verb::MAX));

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
  buffer.Finish(
      wire::CreateFeedRequest(buffer, request.version, request.id, static_cast<wire::Verb>(request.verb),
                              name, request.cursor ? &cursor : nullptr, log, request.token, request.events,
                              request.findings, matches, sources, request.follow, request.until, mark),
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
  buffer.Finish(wire::CreatePage(buffer, kProtocolVersion, page.id, refusal, page.passing, log, page.token,
                                 &cursor, page.size, page.finished, list, mark),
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
                      .mark = flatbuffers::GetString(stored->mark())};
  if (!read_list(stored->matches(), request.matches) || !read_list(stored->sources(), request.sources))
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
            .mark = flatbuffers::GetString(stored->mark())};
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
