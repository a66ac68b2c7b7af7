#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "storage/log/envelope_block.hpp"

namespace hindsight::storage {

// What is left of one position of a damaged log.
struct SalvagedRecord {
  Position position{};
  std::optional<Envelope> envelope{};  // Its hash may be unknown.
  // As a FlatBuffer, if it can be read and no envelope shows that it was changed. It has not been checked.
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
  // Each extent is a block of one row, as the journal would have it.
  struct Found {
    Extent envelope;
    Extent batch;
    Form form = Form::packed;  // Of the batch.
    bool is_pruned = false;
  };
  class Joiner;

  void add_block(const EnvelopeBlock& block);
  void add_run(Seq first_seq, std::string_view value);
  Extent keep(const EnvelopeRow& row);
  // Null if nothing was found.
  SharedBlock read(Position position, Extent extent) const;

  File file_ = File::temporary();
  std::uint64_t file_size_ = 0;
  std::map<Position, Found> found_;
  std::vector<std::string> damage_;
};

}  // namespace hindsight::storage
