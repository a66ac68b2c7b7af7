#include "storage/payload/payload_reader.hpp"

namespace hindsight::storage {

Seq PayloadReader::open(const Payload& payload) {
  if (payload.form == Form::packed) {
    const PackedParts parts = split_packed(payload.bytes, table_);
    use_names(table_);
    return open(parts, payload.seqs);
  }
  if (!sent_) sent_.emplace(*names_);
  form_ = Form::as_sent;
  const BatchHeader& header = sent_->open(payload.bytes);
  if (SeqRange{header.first_seq, header.last_seq} != payload.seqs) throw Damage("it was moved");
  return header.previous_seq;
}

Seq PayloadReader::open(const PackedParts& parts, SeqRange seqs) {
  form_ = Form::packed;
  return packed_.open(parts, seqs);
}

}  // namespace hindsight::storage
