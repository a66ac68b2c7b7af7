#include "storage/audit/proof.hpp"

#include <charconv>

#include "storage/audit/base64.hpp"
#include "storage/audit/payload_check.hpp"
#include "storage/bytes/compression.hpp"
#include "storage/bytes/damage.hpp"
#include "storage/log/envelope_reader.hpp"

namespace hindsight::storage {
namespace {

// The first release can check the proof of a batch that is stored as sent, and refuses the other by name.
constexpr std::string_view kSentHeading = "hindsight proof 1";
constexpr std::string_view kPackedHeading = "hindsight proof 2";

}  // namespace

Proof Proof::of(const LogView& log, SourceId source, Seq seq, Checkpoint checkpoint) {
  BatchScan scan = log.batches(source, seq);
  const StoredBatch* stored = scan.next();
  if (stored == nullptr || stored->seqs.first > seq)
    throw Error("the log has no event #{} of that source", seq);
  const Position position = stored->position;
  if (stored->is_pruned) throw Error("event #{} was pruned, from position {}", seq, position);
  if (position >= Position{checkpoint.size})
    throw Error("event #{} is at position {}, past the checkpoint", seq, position);
  if (checkpoint.size > log.size())
    throw Damage("the checkpoint has {} entries, and the log only {}", checkpoint.size, log.size());
  Proof proof{seq, EnvelopeReader(log).record(position).leaf, std::string(scan.payload().bytes),
              merkle::inclusion_proof(to_number(position), checkpoint.size, log.tree()),
              std::move(checkpoint)};
  proof.check();
  return proof;
}

std::string Proof::to_string() const {
  std::string text = fmt::format("{}\nseq {}\nenvelope {}\nbatch {}\n",
                                 payload().form == Form::packed ? kPackedHeading : kSentHeading, seq,
                                 to_base64(envelope), to_base64(compress(batch)));
  for (const Hash& hash : path) text += "path " + to_base64(bytes_of(hash)) + '\n';
  return text + '\n' + checkpoint.to_string();
}

Proof Proof::parse(std::string_view text, std::string_view file) {
  const auto lines = numbered_lines(text);
  if (lines.empty() || (lines[0].second != kSentHeading && lines[0].second != kPackedHeading)) {
    throw Error("{} is not a proof that this build can read: those start with \"{}\" or \"{}\"", file,
                kSentHeading, kPackedHeading);
  }
  std::size_t at = 1;
  const auto has = [&](std::string_view label) {
    return at < lines.size() && lines[at].second.starts_with(label);
  };
  const auto take = [&](std::string_view label, auto parse) {
    auto value = parse(has(label) ? lines[at].second.substr(label.size()) : "?");
    if (!value)
      throw Error("{}:{}: expected the proof's {}here", file, lines[std::min(at, lines.size() - 1)].first,
                  label);
    ++at;
    return std::move(*value);
  };
  Proof proof;
  proof.seq = take("seq ", [](std::string_view digits) {
    Seq number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return std::to_string(number) == digits ? std::optional(number) : std::nullopt;
  });
  proof.envelope = take("envelope ", from_base64);
  decompress(take("batch ", from_base64), proof.batch);
  while (has("path ")) proof.path.push_back(take("path ", parse_hash));
  // Blank lines in front keep the checkpoint's line numbers right.
  const std::string rest =
      at == lines.size()
          ? std::string()
          : std::string(lines[at].first - 1, '\n').append(text.substr(lines[at].second.data() - text.data()));
  proof.checkpoint = parse_checkpoints(rest, file).front();
  return proof;
}

Payload Proof::payload() const {
  const Envelope decoded = decode_envelope(envelope);
  return {decoded.form, {decoded.first_seq, decoded.last_seq}, batch};
}

Envelope Proof::check() const {
  Envelope decoded = decode_envelope(envelope);
  if (!merkle::verify_inclusion(to_number(decoded.position), checkpoint.size, merkle::leaf_hash(envelope),
                                path, checkpoint.root)) {
    throw Damage("the envelope does not hash up to the checkpoint's root");
  }
  if (sha256({batch}) != decoded.payload_hash) throw Damage("the batch does not have its envelope's hash");
  PayloadCheck().check(decoded, payload());
  if (seq < decoded.first_seq || seq > decoded.last_seq)
    throw Damage("the batch does not hold event #{}", seq);
  return decoded;
}

}  // namespace hindsight::storage
