#include "storage/audit/proof.hpp"

#include <charconv>

#include "schemas/trace/trace_parser.hpp"
#include "schemas/trace/trace_writer.hpp"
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
constexpr std::string_view kStatementHeading = "hindsight statement 1";

// What is signed. No checkpoint starts so, and neither signature can pass for the other.
std::string statement_body(const Proof& proof) {
  return fmt::format("{}\nseq {}\nenvelope {}\nevent {}\n", kStatementHeading, proof.seq,
                     to_base64(proof.envelope), proof.statement.value().event);
}

std::string trace_line_of(const Envelope& envelope, const Event& event) {
  std::string line;
  append_trace_line(line, envelope.match, envelope.source, event);
  line.pop_back();
  return line;
}

// The stated event as this build spells it, so that it can be compared and printed.
std::string stated_event(const Proof& proof, const Envelope& envelope) {
  Names names;
  TraceParser parser(names);
  const std::string& stated = proof.statement.value().event;
  const std::string padded = stated + std::string(TraceParser::kPadding, '\0');
  try {
    TraceLine& line = parser.parse(std::string_view(padded).substr(0, stated.size()));
    if (line.match != envelope.match || line.source != envelope.source || line.seq != proof.seq)
      throw Error("it is not event #{} of the envelope's source", proof.seq);
    line.event.seq = proof.seq;
    line.event.frame = line.frame.value_or(0);
    line.event.time = line.time.value_or(0);
    return trace_line_of(envelope, line.event);
  } catch (const Error& error) {
    throw Damage("the stated event is malformed: {}", error.what());
  }
}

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
  std::string text = statement ? fmt::format("{}signature {}\n", statement_body(*this), statement->signature)
                               : fmt::format("{}\nseq {}\nenvelope {}\nbatch {}\n",
                                             payload().form == Form::packed ? kPackedHeading : kSentHeading,
                                             seq, to_base64(envelope), to_base64(compress(batch)));
  for (const Hash& hash : path) text += "path " + to_base64(bytes_of(hash)) + '\n';
  return text + '\n' + checkpoint.to_string();
}

Proof Proof::parse(std::string_view text, std::string_view file) {
  const auto lines = numbered_lines(text);
  const std::string_view heading = lines.empty() ? "" : lines[0].second;
  if (heading != kSentHeading && heading != kPackedHeading && heading != kStatementHeading) {
    throw Error(R"({} is not a proof that this build can read: those start with "{}", "{}" or "{}")", file,
                kSentHeading, kPackedHeading, kStatementHeading);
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
  if (heading == kStatementHeading) {
    const auto text_after = [](std::string_view start) {
      return [start](std::string_view rest) {
        return rest.starts_with(start) ? std::optional<std::string>(rest) : std::nullopt;
      };
    };
    proof.statement =
        Statement{take("event ", text_after("{")), take("signature ", text_after(kSignaturePrefix))};
  } else {
    decompress(take("batch ", from_base64), proof.batch);
  }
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
  if (seq < decoded.first_seq || seq > decoded.last_seq || !decoded.is_batch())
    throw Damage("the batch does not hold event #{}", seq);
  if (statement) {
    stated_event(*this, decoded);
    return decoded;
  }
  if (sha256({batch}) != decoded.payload_hash) throw Damage("the batch does not have its envelope's hash");
  PayloadCheck().check(decoded, payload());
  return decoded;
}

std::string Proof::event() const {
  const Envelope decoded = decode_envelope(envelope);
  if (statement) return stated_event(*this, decoded);
  Names names;
  PayloadReader events(names);
  events.open(payload());
  while (const Event* each = events.next()) {
    if (each->seq == seq) return trace_line_of(decoded, *each);
  }
  throw Damage("the batch does not hold event #{}", seq);
}

Proof Proof::as_statement(const SigningKey& key) const {
  Proof stated{seq, envelope, {}, path, checkpoint, Statement{event()}};
  stated.statement->signature = key.sign(statement_body(stated));
  return stated;
}

bool Proof::is_signed_by(const VerifierKey& key) const {
  return key.signed_it(statement_body(*this), statement.value().signature);
}

void Proof::check_against(Proof whole) const {
  if (whole.statement) throw Error("a statement can be held only against a proof that has the batch");
  if (whole.envelope != envelope) throw Error("that proof is of another batch than the statement");
  whole.seq = seq;
  whole.check();
  // Both are spelt the same way once they have been read from a trace.
  Proof truth = *this;
  truth.statement = Statement{whole.event()};
  if (truth.event() != event()) throw Damage("the statement is false: the batch has {}", whole.event());
}

}  // namespace hindsight::storage
