#include "storage/payload/batch_restorer.hpp"

namespace hindsight::storage {

BatchEncoder BatchRestorer::new_encoder() {
  return BatchEncoder([this](SealedBatch sealed) { batch_ = std::move(sealed.bytes); },
                      BatchEncoder::kNeverFull);
}

std::string BatchRestorer::restore(std::string_view match, std::string_view source, const Payload& payload) {
  constexpr std::size_t kNamesKept = 4096;
  if (payload.form == Form::as_sent) return std::string(payload.bytes);
  if (names_.size() > kNamesKept) names_ = Names();
  const PackedParts parts = split_packed(payload.bytes, table_);
  reader_.use_names(table_);
  encoder_.start(match, source, reader_.open(parts, payload.seqs));
  try {
    while (const Event* event = reader_.next()) encoder_.add(*event);
  } catch (const Damage&) {
    encoder_ = new_encoder();  // This one holds half a batch.
    throw;
  }
  encoder_.seal();
  return std::move(batch_);
}

}  // namespace hindsight::storage
