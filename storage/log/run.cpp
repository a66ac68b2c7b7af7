#include "storage/log/run.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <cassert>

#include "base/os/prefetch.hpp"
#include "storage/bytes/big_endian.hpp"
#include "storage/bytes/compression.hpp"
#include "storage/log/layout.hpp"
#include "storage/payload/batch_filter.hpp"

namespace hindsight::storage {
namespace {

// A run is read whole, and a damaged one is lost whole.
constexpr std::size_t kMostPackedBytesInARun = std::size_t{128} << 10U;

// A smaller piece compresses better in one of the database's blocks, with its neighbours.
constexpr std::size_t kCompressPackedFromBytes = 1024;
constexpr std::size_t kCompressSentFromBytes = 8192;

void put_section(ByteWriter& out, std::string_view bytes) {
  const std::string frame = bytes.size() >= kCompressPackedFromBytes ? compress(bytes) : std::string();
  const bool is_compressed = !frame.empty() && frame.size() < bytes.size();
  out.varint(is_compressed ? 1 : 0);
  out.text(is_compressed ? frame : bytes);
}

ByteReader read_section(ByteReader& in, std::string& buffer) {
  if (in.varint() == 0) return ByteReader(in.text());
  const std::span<char> bytes = decompress(in.text(), buffer);
  return ByteReader({bytes.data(), bytes.size()});
}

std::string sent_value(const EnvelopeRow& row) {
  const bool is_large = row.journaled.size() >= kCompressSentFromBytes;
  const Codec codec = is_large ? Codec::zstd : Codec::raw;
  std::string value = layout::batch_value_header({row.position, static_cast<std::uint32_t>(row.seqs.events()),
                                                  row.is_placeholder ? Codec::pruned : codec});
  return is_large ? value + filter_and_compress(row.journaled) : value.append(row.journaled);
}

std::size_t packed_run_length(std::span<const EnvelopeRow* const> rows) {
  std::size_t count = 1;
  for (std::size_t bytes = rows[0]->journaled.size(); count < rows.size(); ++count) {
    const EnvelopeRow& row = *rows[count];
    bytes += row.journaled.size();
    if (bytes > kMostPackedBytesInARun || row.form() != Form::packed ||
        row.seqs.first != rows[count - 1]->seqs.last + 1)
      break;
  }
  return count;
}

// Gathers each part of many packed batches, with their names moved to one table.
class RunContent {
 public:
  void add(std::string_view packed) {
    const PackedParts parts = split_packed(packed, own_names_);
    numbers_.assign(1, 0);
    for (const std::string_view name : own_names_) {
      const auto [known, is_new] = number_of_.try_emplace(name, names_.size() + 1);
      if (is_new) names_.push_back(name);
      numbers_.push_back(known->second);
    }
    const std::size_t uses_before = uses_.size();
    for (ByteReader in(parts.uses); !in.is_done();) uses_.varint(numbers_.at(in.varint()));
    sizes_.varint(uses_.size() - uses_before);
    sizes_.varint(parts.bodies.size());
    bodies_.append(parts.bodies);
    clocks_.text(parts.clock);
  }

  // Clocks are mostly noise, which would spoil the compressor's tables for the rest.
  void put(ByteWriter& out) {
    ByteWriter events;
    put_names(events, names_);
    events.text(sizes_.view());
    events.text(uses_.view());
    events.append(bodies_.view());
    put_section(out, events.view());
    put_section(out, clocks_.view());
  }

 private:
  std::vector<std::string_view> own_names_;
  std::vector<std::uint64_t> numbers_;  // In the run's table, by the number in the batch's own.
  boost::unordered_flat_map<std::string_view, std::uint64_t, std::hash<std::string_view>> number_of_;
  std::vector<std::string_view> names_;
  ByteWriter sizes_;
  ByteWriter uses_;
  ByteWriter bodies_;
  ByteWriter clocks_;
};

}  // namespace

std::string pruning_stamp(WallTime time) { return to_big_endian(microseconds_of(time)); }

EncodedRun encode_run(std::span<const EnvelopeRow* const> rows) {
  const EnvelopeRow& first = *rows.front();
  if (first.form() == Form::as_sent) return {sent_value(first), 1};
  rows = rows.first(packed_run_length(rows));
  const SeqRange seqs{first.seqs.first, rows.back()->seqs.last};
  ByteWriter value;
  value.append(
      layout::batch_value_header({first.position, static_cast<std::uint32_t>(seqs.events()), Codec::run}));
  value.text(first.match);
  value.text(first.source);
  std::uint64_t position = to_number(first.position);
  RunContent content;
  for (const EnvelopeRow* row : rows) prefetch(row->journaled);
  for (const EnvelopeRow* row : rows) {
    value.change(position, to_number(row->position));
    value.varint(row->seqs.events());
    content.add(row->journaled);
  }
  content.put(value);
  return {std::string(value.view()), rows.size()};
}

void Run::open(Seq first_seq, std::string_view value) {
  const layout::BatchValue stored = layout::read_batch_value(value);
  const SeqRange seqs{first_seq, first_seq + stored.events - 1};
  form_ = stored.codec == Codec::run || stored.codec == Codec::pruned_run ? Form::packed : Form::as_sent;
  shares_names_ = stored.codec == Codec::run;
  is_filtered_ = stored.codec == Codec::zstd;
  match_ = source_ = {};
  content_ = stored.payload;
  parts_.clear();
  if (form_ == Form::as_sent) {
    batches_.assign(1, {stored.position, seqs, stored.codec == Codec::pruned});
    return;
  }
  try {
    read_directory(stored.position, seqs, stored.codec == Codec::pruned_run);
  } catch (const Damage& damage) {
    throw Damage("the run of batches from position {} cannot be read: {}", stored.position, damage.what());
  }
}

void Run::open(const EnvelopeRow& journaled) {
  batches_.assign(1, {journaled.position, journaled.seqs, journaled.is_placeholder});
  form_ = journaled.form();
  shares_names_ = is_filtered_ = false;
  match_ = source_ = {};
  content_ = journaled.journaled;
}

void Run::read_directory(Position first, SeqRange seqs, bool is_pruned) {
  ByteReader in(content_);
  match_ = in.text();
  source_ = in.text();
  batches_.clear();
  std::uint64_t position = to_number(first);
  for (std::uint64_t done = 0; done != seqs.events();) {
    in.change(position);
    const std::uint64_t events = in.varint();
    if (events == 0 || events > seqs.events() - done) throw Damage("its batches do not add up to it");
    batches_.push_back({Position{position}, {seqs.first + done, seqs.first + done + events - 1}, is_pruned});
    done += events;
  }
  directory_ = content_.substr(0, content_.size() - in.rest().size());
  content_ = in.rest();
  const std::size_t hashes = batches_.size() * sizeof(Hash);
  if (is_pruned && content_.size() != hashes && content_.size() != hashes + kNumberBytes)
    throw Damage("it lacks a batch's hash");
}

void Run::decompress_content() {
  assert(shares_names_);
  if (!parts_.empty()) return;
  ByteReader in(content_);
  ByteReader bodies = read_section(in, events_buffer_);
  ByteReader clocks = read_section(in, clocks_buffer_);
  read_names(bodies, names_);
  ByteReader sizes(bodies.text());
  ByteReader uses(bodies.text());
  std::vector<PackedParts> parts(batches_.size());
  for (PackedParts& batch : parts)
    batch = {uses.take(sizes.varint()), clocks.text(), bodies.take(sizes.varint())};
  parts_ = std::move(parts);
}

std::span<const std::string_view> Run::names() {
  decompress_content();
  return names_;
}

PackedParts Run::parts(std::size_t index) {
  decompress_content();
  return parts_.at(index);
}

Payload Run::payload(std::size_t index, std::string& buffer) {
  assert(!is_pruned());
  const SeqRange seqs = batches_.at(index).seqs;
  if (!shares_names_)
    return {form_, seqs, is_filtered_ ? decompress_and_unfilter(content_, buffer) : content_};
  thread_local NameNumbering numbering;
  thread_local ByteWriter uses;
  thread_local ByteWriter packed;
  numbering.clear();
  uses.clear();
  const PackedParts shared = parts(index);
  for (ByteReader in(shared.uses); !in.is_done();) {
    const std::uint64_t number = in.varint();
    if (number > names_.size()) throw Damage("it uses a name that is not in its run's table");
    uses.varint(number == 0 ? 0
                            : numbering.number_of(static_cast<std::uint32_t>(number), names_[number - 1]));
  }
  packed.clear();
  join_packed(packed, numbering.names(), {uses.view(), shared.clock, shared.bodies});
  return {Form::packed, seqs, buffer = packed.view()};
}

Hash Run::pruned_hash(std::size_t index) const {
  assert(is_pruned() && form_ == Form::packed);
  return hash_from(content_.substr(index * sizeof(Hash)));
}

std::optional<WallTime> Run::pruned_at() const {
  assert(is_pruned());
  if (content_.size() % sizeof(Hash) != kNumberBytes) return std::nullopt;
  return wall_time_from(from_big_endian(content_.substr(content_.size() - kNumberBytes)));
}

// The seqs stay, so that a repeat of these events is still dropped, and the hashes, so that the tree holds.
std::string Run::pruned_value() {
  const SeqRange seqs{batches_.front().seqs.first, batches_.back().seqs.last};
  std::string value =
      layout::batch_value_header({batches_.front().position, static_cast<std::uint32_t>(seqs.events()),
                                  shares_names_ ? Codec::pruned_run : Codec::pruned});
  if (!shares_names_) return value;
  value += directory_;
  std::string buffer;
  for (std::size_t index = 0; index < batches_.size(); ++index)
    value += bytes_of(sha256({payload(index, buffer).bytes}));
  return value;
}

std::uint64_t Run::freeable_bytes() const {
  const std::size_t kept = kNumberBytes + (form_ == Form::packed ? batches_.size() * sizeof(Hash) : 0);
  return content_.size() - std::min(kept, content_.size());
}

std::size_t Run::footprint() const {
  return sizeof *this + batches_.size() * (sizeof(StoredBatch) + sizeof(PackedParts)) +
         names_.size() * sizeof(std::string_view) + events_buffer_.size() + clocks_buffer_.size();
}

}  // namespace hindsight::storage
