#include "replay/state/snapshot_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <sstream>

#include "replay/state/snapshot.hpp"

namespace hindsight::replay {

namespace {

constexpr std::string_view kSnapshotsExtension = ".snapshots";  // The version follows it.

// Two processes may write it at once. The checksums catch what that spoils.
std::unique_ptr<std::iostream> open_cache(const std::filesystem::path& path) {
  std::error_code failed;  // Then so does opening the file.
  if (std::filesystem::create_directories(path.parent_path(), failed)) {
    std::filesystem::permissions(path.parent_path(), std::filesystem::perms::owner_all, failed);
  }
  std::ofstream(path, std::ios::app).close();
  prune_snapshot_files(path);
  auto file = std::make_unique<std::fstream>(path, std::ios::in | std::ios::out | std::ios::binary);
  return file->is_open() ? std::move(file) : nullptr;
}

}  // namespace

SnapshotStore::SnapshotStore(const std::optional<std::filesystem::path>& path, Stamp stamp)
    : stamp_(std::move(stamp)), stream_(path ? open_cache(*path) : nullptr) {
  if (stream_ == nullptr) stream_ = std::make_unique<std::stringstream>();
  const auto size = static_cast<std::uint64_t>(stream_->seekg(0, std::ios::end).tellg());
  for (Header header; read_at(end(), reinterpret_cast<char*>(&header), sizeof header);) {
    const std::uint64_t offset = end() + sizeof header;
    if (offset > size || header.size > size - offset || header.reach.seq <= newest_) break;
    entries_.push_back({header, offset});
    newest_ = header.reach.seq;
  }
}

SnapshotStore::~SnapshotStore() = default;

bool SnapshotStore::read_at(std::uint64_t offset, char* into, std::size_t size) {
  stream_->clear();
  return stream_->seekg(static_cast<std::streamoff>(offset))
      .read(into, static_cast<std::streamsize>(size))
      .good();
}

std::uint64_t SnapshotStore::checksum_of(const Reach& reach, std::string_view bytes) const {
  const std::hash<std::string_view> hash;
  return hash(bytes) ^ hash({reinterpret_cast<const char*>(&reach), sizeof reach}) ^ stamp_(reach.seq);
}

void SnapshotStore::add(const Reach& reach, std::string_view bytes) {
  newest_ = reach.seq;
  const Stored entry{{reach, bytes.size(), checksum_of(reach, bytes)}, end() + sizeof(Header)};
  stream_->clear();
  stream_->seekp(static_cast<std::streamoff>(end()));
  stream_->write(reinterpret_cast<const char*>(&entry.header), sizeof entry.header) << bytes << std::flush;
  if (stream_->good()) entries_.push_back(entry);
}

std::optional<SnapshotStore::Found> SnapshotStore::nearest(const Point& point, Seq after) {
  for (std::size_t place = entries_.size(); place-- != 0;) {
    const Stored entry = entries_[place];
    if (entry.header.reach.seq <= after || !point.includes(entry.header.reach)) continue;
    Found found{entry.header.reach, std::string(entry.header.size, '\0')};
    read_at(entry.offset, found.bytes.data(), found.bytes.size());
    if (checksum_of(found.reach, found.bytes) == entry.header.checksum) return found;
    // This snapshot cannot be trusted, so it and those after it are written afresh.
    entries_.resize(place);
    newest_ = entries_.empty() ? 0 : entries_.back().header.reach.seq;
  }
  return std::nullopt;
}

void prune_snapshot_files(const std::filesystem::path& in_use, const CacheLimits& limits) {
  namespace fs = std::filesystem;
  std::error_code ignored;  // Another run may be pruning too, and a file that stays costs only room.
  const auto now = fs::file_time_type::clock::now();
  fs::last_write_time(in_use, now, ignored);
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (fs::directory_iterator each(in_use.parent_path(), ignored), end; each != end;
       each.increment(ignored)) {
    if (each->path() != in_use && each->path().extension().string().starts_with(kSnapshotsExtension))
      files.emplace_back(each->last_write_time(ignored), each->path());
  }
  std::ranges::sort(files, std::greater());
  std::uintmax_t total = 0;
  for (const auto& [used, path] : files) {
    std::error_code gone;
    const std::uintmax_t size = fs::file_size(path, gone);
    if (gone) continue;
    total += size;
    if (total > limits.bytes || used < now - limits.unused) fs::remove(path, ignored);
  }
}

std::optional<std::filesystem::path> snapshot_file_for(std::string_view identity) {
  if (identity.empty()) return std::nullopt;
  const auto setting = [](const char* name) {
    const char* value = std::getenv(name);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  std::filesystem::path root = setting("XDG_CACHE_HOME");
  if (!root.is_absolute()) root = setting("HOME") / ".cache";
  if (!root.is_absolute()) return std::nullopt;
  return root / "hindsight" /
         fmt::format("{:016x}{}{}", std::hash<std::string_view>()(identity), kSnapshotsExtension,
                     Snapshot::kVersion);
}

}  // namespace hindsight::replay
