#include "services/cluster/ledger_entry.hpp"

#include "base/text/utf8.hpp"
#include "schemas/events/limits.hpp"
#include "storage/log/envelope.hpp"

namespace hindsight::cluster {
namespace {

// The number with which each entry starts.
constexpr std::uint64_t kPruned = 0;
constexpr std::uint64_t kHeld = 1;
constexpr std::uint64_t kReleased = 2;
constexpr std::uint64_t kErased = 3;

void put_entry(storage::ByteWriter& out, const storage::PrunedEvents& events) {
  out.varint(kPruned);
  out.text(events.match);
  out.text(events.source);
  out.varint(events.seqs.first);
  out.varint(events.seqs.last);
  out.varint(storage::microseconds_of(events.pruned_at));
}

void put_entry(storage::ByteWriter& out, const HoldChange& change) {
  out.varint(change.hold ? kHeld : kReleased);
  out.text(change.match);
  if (!change.hold) return;
  out.varint(storage::microseconds_of(change.hold->placed_at));
  out.text(change.hold->reason);
}

void put_entry(storage::ByteWriter& out, const ErasedBatch& erased) {
  out.varint(kErased);
  out.varint(erased.seq);
}

std::string take_name(storage::ByteReader& in) {
  const std::string_view name = in.text();
  if (name.empty() || name.size() > limits::kMaxNameBytes || !is_utf8(name))
    throw Error("it has a name that no match or source can");
  return std::string(name);
}

LedgerEntry take_entry(storage::ByteReader& in) {
  const std::uint64_t kind = in.varint();
  if (kind == kErased) return ErasedBatch{in.varint()};
  if (kind == kReleased) return HoldChange{take_name(in)};
  if (kind == kHeld)
    return HoldChange{take_name(in),
                      storage::Hold{storage::wall_time_from(in.varint()), std::string(in.text())}};
  if (kind != kPruned) throw Error("it has an entry of kind {}, which only a later build can know", kind);
  storage::PrunedEvents events{
      take_name(in), take_name(in), {in.varint(), in.varint()}, storage::wall_time_from(in.varint())};
  const auto [first, last] = events.seqs;
  if (first == 0 || last < first || last > limits::kMaxSeq ||
      last - first >= storage::PrunedEvents::kMostEvents)
    throw Error("its events' numbers are out of range");
  return events;
}

}  // namespace

std::vector<std::string> encode_entries(std::span<const LedgerEntry> entries) {
  constexpr std::size_t kFullBytes = std::size_t{256} << 10U;
  std::vector<std::string> messages;
  storage::ByteWriter out;
  for (const LedgerEntry& entry : entries) {
    std::visit([&out](const auto& each) { put_entry(out, each); }, entry);
    if (out.size() < kFullBytes && &entry != &entries.back()) continue;
    messages.emplace_back(out.view());
    out.clear();
  }
  return messages;
}

std::vector<LedgerEntry> decode_entries(std::string_view message) {
  std::vector<LedgerEntry> entries;
  for (storage::ByteReader in(message); !in.is_done();) entries.push_back(take_entry(in));
  return entries;
}

}  // namespace hindsight::cluster
