#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "storage/log/envelope.hpp"

namespace hindsight::storage {

// What is left of one position of a damaged log.
struct SalvagedRecord {
  Position position{};
  std::optional<Envelope> envelope{};
  // As it was sent, if it can be read at all. It has not been checked.
  std::optional<std::string> batch{};
  bool is_pruned = false;
};

// All that can still be read from a damaged log's files, sorted by position. The bytes wait in a temporary
// file, and nothing in the log is changed.
class SalvagedRecords {
 public:
  explicit SalvagedRecords(const std::filesystem::path& directory);

  // How many positions have something left.
  std::size_t size() const { return found_.size(); }
  // A line for each part of the log that could not be read.
  const std::vector<std::string>& damage() const { return damage_; }
  void for_each(const std::function<void(SalvagedRecord)>& take) const;

 private:
  struct Extent {
    std::uint64_t offset = 0;
    std::size_t size = 0;
  };
  struct Found {
    Extent envelope;
    Extent batch;
    bool is_pruned = false;
  };

  void add(std::string_view key, std::string_view value);
  Extent keep(std::string_view bytes);
  std::string read(Extent extent) const;
  std::optional<Envelope> read_envelope(Extent extent) const;
  std::optional<std::string> read_batch(Extent extent) const;

  File file_ = File::temporary();
  std::uint64_t file_size_ = 0;
  std::map<Position, Found> found_;
  std::vector<std::string> damage_;
};

}  // namespace hindsight::storage
