#include "services/subscriber/feed_protocol.hpp"

#include "schemas/aligned_bytes.hpp"
#include "schemas/error.hpp"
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

Cursor cursor_of(const wire::Cursor* stored) {
  const auto cursor = load_unaligned<wire::Cursor>(reinterpret_cast<const std::uint8_t*>(stored));
  return {cursor.position(), cursor.number()};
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

}  // namespace

bool is_request(std::string_view frame) {
  return frame.size() >= AlignedBytes::kSmallestBuffer &&
         flatbuffers::BufferHasIdentifier(frame.data(), kRequestIdentifier);
}

std::string encode(const FeedRequest& request) {
  flatbuffers::FlatBufferBuilder buffer(256);
  const auto name = buffer.CreateString(request.name);
  const auto log = buffer.CreateString(request.log);
  const auto matches = buffer.CreateVectorOfStrings(request.matches);
  const auto sources = buffer.CreateVectorOfStrings(request.sources);
  const Cursor at = request.cursor.value_or(Cursor());
  const wire::Cursor cursor(at.position, at.number);
  buffer.Finish(
      wire::CreateFeedRequest(buffer, request.version, request.id, static_cast<wire::Verb>(request.verb),
                              name, request.cursor ? &cursor : nullptr, log, request.token, request.events,
                              request.findings, matches, sources, request.follow, request.until),
      kRequestIdentifier);
  return std::string(finished_bytes(buffer));
}

std::string encode(const Page& page) {
  flatbuffers::FlatBufferBuilder buffer(256);
  const wire::Cursor cursor(page.cursor.position, page.cursor.number);
  buffer.Finish(wire::CreatePageDirect(buffer, kProtocolVersion, page.id,
                                       page.refusal.empty() ? nullptr : page.refusal.c_str(), page.passing,
                                       page.log.c_str(), page.token, &cursor, page.size, page.finished),
                kPageIdentifier);
  return std::string(finished_bytes(buffer));
}

std::string encode(const PackedMessage& packed) {
  const Message& message = packed.message;
  flatbuffers::FlatBufferBuilder buffer(packed.batch.size() + 256);
  flatbuffers::Offset<flatbuffers::Vector<std::uint8_t>> batch;
  if (!packed.batch.empty()) {
    buffer.ForceVectorAlignment(packed.batch.size(), 1, alignof(std::uint64_t));
    batch =
        buffer.CreateVector(reinterpret_cast<const std::uint8_t*>(packed.batch.data()), packed.batch.size());
  }
  const auto finding = message.kind == Message::Kind::finding ? add_finding(buffer, message.finding) : 0;
  const auto match = buffer.CreateString(message.match);
  const auto source = buffer.CreateString(message.source);
  wire::FinishMessageBuffer(buffer, wire::CreateMessage(buffer, static_cast<wire::MessageKind>(message.kind),
                                                        message.position, packed.number, match, source,
                                                        message.first_seq, message.last_seq, batch, finding));
  return std::string(finished_bytes(buffer));
}

std::string encode_heartbeat(Cursor end) {
  flatbuffers::FlatBufferBuilder buffer(128);
  const wire::Cursor cursor(end.position, end.number);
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
                      .log = flatbuffers::GetString(stored->log()),
                      .token = stored->token(),
                      .events = stored->events(),
                      .findings = stored->findings(),
                      .follow = stored->follow(),
                      .until = stored->until()};
  if (stored->cursor() != nullptr) request.cursor = cursor_of(stored->cursor());
  if (!read_list(stored->matches(), request.matches) || !read_list(stored->sources(), request.sources))
    return std::nullopt;
  return request;
}

std::optional<Page> decode_page(std::string_view frame) {
  AlignedBytes aligned;
  const auto* stored = aligned.verified_root<wire::Page>(frame, kPageIdentifier);
  if (stored == nullptr) return std::nullopt;
  return Page{.id = stored->id(),
              .refusal = flatbuffers::GetString(stored->refusal()),
              .passing = stored->passing(),
              .log = flatbuffers::GetString(stored->log()),
              .token = stored->token(),
              .cursor = stored->cursor() != nullptr ? cursor_of(stored->cursor()) : Cursor(),
              .size = stored->size(),
              .finished = stored->finished()};
}

PackedMessage decode_message(const std::string& frame) {
  AlignedBytes aligned;
  const auto* stored = aligned.verified_root<wire::Message>(frame, wire::MessageIdentifier());
  if (stored == nullptr) throw Error("a message of the feed is malformed");
  PackedMessage packed{{.kind = static_cast<Message::Kind>(stored->kind()),
                        .position = stored->position(),
                        .match = view_of(stored->match()),
                        .source = view_of(stored->source()),
                        .first_seq = stored->first_seq(),
                        .last_seq = stored->last_seq()},
                       stored->number()};
  if (const auto* batch = stored->batch())
    packed.batch = {reinterpret_cast<const char*>(batch->data()), batch->size()};
  if (const wire::Finding* finding = stored->finding()) {
    packed.message.finding = {view_of(finding->id()),  view_of(finding->rule()), view_of(finding->severity()),
                              finding->seq(),          finding->key(),           view_of(finding->message()),
                              view_of(finding->json())};
  }
  return packed;
}

}  // namespace hindsight::feed
