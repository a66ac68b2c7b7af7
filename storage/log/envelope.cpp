#include "storage/log/envelope.hpp"

#include <cstring>

#include "schemas/batch/aligned_bytes.hpp"
#include "schemas/envelope_generated.h"
#include "storage/bytes/damage.hpp"
#include "storage/bytes/varint.hpp"

namespace hindsight::storage {
namespace {

// No FlatBuffer of an envelope starts so, since its second four bytes are its identifier.
constexpr std::string_view kPackedLeaf = "HSPACKED";

// Such a leaf is not stored but made again, so its bytes must rest on no library.
std::string encode_packed(const Envelope& envelope) {
  thread_local ByteWriter leaf;
  leaf.clear();
  leaf.append(kPackedLeaf);
  leaf.varint(to_number(envelope.position));
  leaf.varint(microseconds_of(envelope.receipt.time));
  leaf.text(envelope.receipt.sender);
  leaf.text(envelope.match);
  leaf.text(envelope.source);
  leaf.varint(envelope.first_seq);
  leaf.varint(envelope.last_seq);
  leaf.append(bytes_of(envelope.payload_hash));
  return std::string(leaf.view());
}

Envelope decode_packed(ByteReader in) {
  const Position position{in.varint()};
  const WallTime received = wall_time_from(in.varint());
  return {.position = position,
          .receipt = {std::string(in.text()), received},
          .match = std::string(in.text()),
          .source = std::string(in.text()),
          .first_seq = in.varint(),
          .last_seq = in.varint(),
          .payload_hash = hash_from(in.take(sizeof(Hash))),
          .form = Form::packed};
}

}  // namespace

std::string encode_envelope(const Envelope& envelope) {
  if (envelope.form == Form::packed) return encode_packed(envelope);
  thread_local flatbuffers::FlatBufferBuilder buffer;
  buffer.Clear();
  const auto text = [](std::string_view value) {
    return value.empty() ? flatbuffers::Offset<flatbuffers::String>()
                         : buffer.CreateString(value.data(), value.size());
  };
  flatbuffers::Offset<flatbuffers::Vector<std::uint8_t>> hash;
  flatbuffers::Offset<flatbuffers::Vector<const wire::PositionRange*>> pruned;
  if (envelope.is_batch()) {
    hash = buffer.CreateVector(reinterpret_cast<const std::uint8_t*>(envelope.payload_hash.data()),
                               sizeof(Hash));
  } else {
    std::vector<wire::PositionRange> ranges;
    ranges.reserve(envelope.pruned.size());
    for (const PositionRange& range : envelope.pruned)
      ranges.emplace_back(to_number(range.first), to_number(range.last));
    pruned = buffer.CreateVectorOfStructs(ranges);
  }
  const auto sender = text(envelope.receipt.sender);
  const auto match = text(envelope.match);
  const auto source = text(envelope.source);
  wire::FinishEnvelopeBuffer(
      buffer, wire::CreateEnvelope(buffer, to_number(envelope.position),
                                   envelope.receipt.time.time_since_epoch().count(), sender, match, source,
                                   envelope.first_seq, envelope.last_seq, hash, pruned));
  return std::string(finished_bytes(buffer));
}

Envelope decode_envelope(std::string_view bytes) {
  if (bytes.starts_with(kPackedLeaf)) return decode_packed(ByteReader(bytes.substr(kPackedLeaf.size())));
  AlignedBytes aligned;
  const auto* stored = aligned.verified_root<wire::Envelope>(bytes, wire::EnvelopeIdentifier());
  if (stored == nullptr) throw Damage("an envelope cannot be read");
  Envelope envelope{.position = Position{stored->position()},
                    .receipt = {flatbuffers::GetString(stored->sender()),
                                WallTime(WallTime::duration(stored->received_us()))},
                    .match = flatbuffers::GetString(stored->match()),
                    .source = flatbuffers::GetString(stored->source()),
                    .first_seq = stored->first_seq(),
                    .last_seq = stored->last_seq()};
  for (std::size_t index = 0; index < flatbuffers::VectorLength(stored->pruned()); ++index) {
    const auto range =
        load_unaligned<wire::PositionRange>(stored->pruned()->Data() + index * sizeof(wire::PositionRange));
    envelope.pruned.push_back({Position{range.first()}, Position{range.last()}});
  }
  if (envelope.is_batch()) {
    if (flatbuffers::VectorLength(stored->payload_hash()) != sizeof(Hash))
      throw Damage("an envelope has no hash");
    std::memcpy(envelope.payload_hash.data(), stored->payload_hash()->data(), sizeof(Hash));
  }
  return envelope;
}

}  // namespace hindsight::storage
