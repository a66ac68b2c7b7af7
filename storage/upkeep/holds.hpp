#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "base/os/file.hpp"
#include "base/text/timestamp.hpp"
#include "storage/bytes/varint.hpp"

// A hold keeps a match from being pruned. They are a file in the log's directory, which any process may
// change while another writes the log.
namespace hindsight::storage {

inline constexpr const char* kHoldsFile = "HOLDS";
// A log has this file if its holds can be filled again from a ledger elsewhere. Whoever keeps that ledger
// writes it, after the file of holds, and alone knows what is in it.
inline constexpr const char* kLedgerFile = "LEDGER";

struct Hold {
  WallTime placed_at{};
  std::string reason{};

  friend bool operator==(const Hold&, const Hold&) = default;
};

// By match.
using Holds = std::map<std::string, Hold, std::less<>>;

void put_holds(ByteWriter& out, const Holds& holds);
// Throws Damage.
Holds take_holds(ByteReader& in);

// Nothing may be pruned while this is thrown, though the log itself is sound.
class UnreadableHolds : public Error {
 public:
  using Error::Error;
};

// Throws UnreadableHolds, and so does taking the lock below.
Holds read_holds(const std::filesystem::path& log);

// A log's holds, which nobody else can change while this lives. Whoever prunes keeps one from choosing what
// to prune until that is committed, so nothing goes once a hold has been placed.
class LockedHolds {
 public:
  // Waits its turn.
  explicit LockedHolds(const std::filesystem::path& log);
  // Empty if another has them.
  static std::optional<LockedHolds> try_lock(const std::filesystem::path& log);

  const Holds& holds() const { return holds_; }
  // They are durable when it returns.
  void replace(Holds holds);

 private:
  LockedHolds(std::filesystem::path log, File lock);

  std::filesystem::path log_;
  File lock_;
  Holds holds_;
};

}  // namespace hindsight::storage
