#include "replay/input/files/publisher_file.hpp"

#include "base/error/error.hpp"
#include "replay/input/files/unusable_file.hpp"
#include "schemas/batch/batch_file.hpp"
#include "schemas/batch_tools/batch_reader.hpp"

namespace hindsight::replay {
namespace {

// The stretches of a file that belong to no whole record.
class DamagedStretches {
 public:
  void add(std::uint64_t offset, std::uint64_t bytes) {
    if (count_ == 0) first_offset_ = offset;
    if (count_ == 0 || offset != end_) ++count_;
    end_ = offset + bytes;
    bytes_ += bytes;
  }

  bool empty() const { return count_ == 0; }

  std::string describe() const {
    const std::string where = count_ == 1 ? "at" : fmt::format("in {} places, the first at", count_);
    return fmt::format("what is damaged or cut off is left out: {} {} {} offset {}", bytes_,
                       bytes_ == 1 ? "byte" : "bytes", where, first_offset_);
  }

 private:
  std::uint64_t count_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t first_offset_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace

void stage_publisher_file(TextReader& file, Staging& staging, const InputOptions& options) {
  BatchReader reader(staging.names());
  DamagedStretches damage;
  std::uint64_t batches = 0;
  bool has_more = true;
  for (std::uint64_t offset = 0;;) {
    // Reading moves what is left of the window, so it is filled well past what is needed.
    if (file.window().size() < batch_file::kLookaheadBytes) {
      while (has_more && file.window().size() < 3 * batch_file::kLookaheadBytes) has_more = file.read_more();
    }
    if (file.window().empty()) break;
    const batch_file::Piece piece = batch_file::first_piece(file.window());
    if (piece.batch) {
      ++batches;
      try {
        const BatchHeader& header = reader.open(*piece.batch);
        Staging::Source& source = staging.source(header.match, header.source);
        while (const Event* event = reader.next()) staging.add(source, *event, batches);
      } catch (const Error& error) {
        throw Error("{}: batch {}, at offset {}: {}", file.name(), batches, offset, error.what());
      }
    } else {
      damage.add(offset, piece.bytes);
    }
    file.consume(piece.bytes);
    offset += piece.bytes;
  }
  if (batches == 0) throw NothingToCheck("{} is damaged or cut off, and holds no whole batch", file.name());
  if (!damage.empty()) options.warn(fmt::format("{}: {}", file.name(), damage.describe()));
}

}  // namespace hindsight::replay
