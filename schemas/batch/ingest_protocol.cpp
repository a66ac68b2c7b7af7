#include "schemas/batch/ingest_protocol.hpp"

#include "schemas/batch/aligned_bytes.hpp"
#include "schemas/ingest_generated.h"

namespace hindsight::ingest {
namespace {

constexpr const char* kAnswerIdentifier = "HSAN";

static_assert(static_cast<int>(RefusalKind::unlisted) == static_cast<int>(wire::RefusalKind::MAX));

}  // namespace

std::string_view to_string(RefusalKind kind) {
  return wire::EnumNameRefusalKind(static_cast<wire::RefusalKind>(kind));
}

std::string encode(const Offer& offer) {
  flatbuffers::FlatBufferBuilder buffer(64);
  const char* ticket = offer.ticket.empty() ? nullptr : offer.ticket.c_str();
  wire::FinishOfferBuffer(buffer, wire::CreateOfferDirect(buffer, offer.version, offer.id, ticket));
  return std::string(finished_bytes(buffer));
}

std::string encode(const Answer& answer) {
  flatbuffers::FlatBufferBuilder buffer(256);
  std::vector<flatbuffers::Offset<wire::Refusal>> refused;
  for (const Refusal& refusal : answer.refused) {
    const auto reason = buffer.CreateString(refusal.reason);
    refused.push_back(
        wire::CreateRefusal(buffer, refusal.id, static_cast<wire::RefusalKind>(refusal.kind), reason));
  }
  buffer.Finish(wire::CreateAnswerDirect(buffer, kProtocolVersion, &answer.acknowledged, &refused),
                kAnswerIdentifier);
  return std::string(finished_bytes(buffer));
}

std::optional<Offer> decode_offer(std::string_view bytes) {
  AlignedBytes aligned;
  const auto* offer = aligned.verified_root<wire::Offer>(bytes, wire::OfferIdentifier());
  if (offer == nullptr) return std::nullopt;
  return Offer{offer->version(), offer->id(), flatbuffers::GetString(offer->ticket())};
}

std::optional<Answer> decode_answer(std::string_view bytes) {
  AlignedBytes aligned;
  const auto* stored = aligned.verified_root<wire::Answer>(bytes, kAnswerIdentifier);
  if (stored == nullptr) return std::nullopt;
  Answer answer;
  for (std::size_t index = 0; index < flatbuffers::VectorLength(stored->acknowledged()); ++index) {
    const std::uint8_t* at = stored->acknowledged()->Data() + index * sizeof(std::uint64_t);
    answer.acknowledged.push_back(flatbuffers::EndianScalar(load_unaligned<std::uint64_t>(at)));
  }
  if (stored->refused() == nullptr) return answer;
  for (const wire::Refusal* refusal : *stored->refused()) {
    answer.refused.push_back({refusal->id(), static_cast<RefusalKind>(refusal->kind()),
                              flatbuffers::GetString(refusal->reason())});
  }
  return answer;
}

}  // namespace hindsight::ingest
