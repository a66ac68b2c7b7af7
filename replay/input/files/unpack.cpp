#include "replay/input/files/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <exception>
#include <memory>
#include <vector>

#include "base/error/error.hpp"
#include "base/text/utf8.hpp"

namespace hindsight::replay {
namespace {

constexpr std::size_t kUnpackBlockBytes = std::size_t{128} << 10U;
// An archive can be made to contain itself.
constexpr int kMaxArchiveDepth = 4;

// One pass of libarchive over a file, or over a member of another archive.
class ArchiveReader {
 public:
  ArchiveReader(std::string name, int depth) : name_(std::move(name)), depth_(depth) {
    if (!archive_) throw std::bad_alloc();
    if (depth_ > kMaxArchiveDepth)
      throw Error("{} lies inside more than {} archives, which is the limit", name_, kMaxArchiveDepth);
    // Not libarchive's whole list, which takes some kinds of plain text for archives and starts other
    // programs.
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd, archive_read_support_filter_lz4, archive_read_support_filter_lzip,
          archive_read_support_filter_lzma, archive_read_support_filter_compress,
          archive_read_support_format_tar, archive_read_support_format_zip, archive_read_support_format_7zip,
          archive_read_support_format_raw, archive_read_support_format_empty}) {
      check(support(archive_.get()));
    }
  }

  void open(const File& file, const ReadProgress& progress) {
    if (progress)
      on_read_ = [this, &progress, size = file.size()] {
        progress(archive_filter_bytes(archive_.get(), -1), size);
      };
    check(archive_read_open_fd(archive_.get(), file.descriptor(), kUnpackBlockBytes));
  }

  void visit_all(const std::function<void(const UnpackedFile&)>& visit) {
    bool has_files = false;
    while (archive_entry* const header = next_header()) {
      if (archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW) {
        return visit({name_, depth_ != 0, archive_filter_count(archive_.get()) > 1,
                      [this](std::span<char> into) { return read_some(into); }});
      }
      if (archive_entry_filetype(header) != AE_IFREG || archive_entry_hardlink(header) != nullptr) continue;
      has_files = true;
      const char* const path = archive_entry_pathname(header);
      ArchiveReader member(name_ + "/" + repair_utf8(path != nullptr ? path : "?"), depth_ + 1);
      member.open_member_of(*this);
      member.visit_all(visit);
    }
    if (!has_files) visit({name_, depth_ != 0, false, [](std::span<char>) { return std::size_t{0}; }});
  }

 private:
  void open_member_of(ArchiveReader& outer) {
    outer_ = &outer;
    block_.resize(kUnpackBlockBytes);
    check(archive_read_open(archive_.get(), this, nullptr, read_from_outer, nullptr));
  }

  // An exception must not pass through libarchive, so check() throws it afterwards.
  static la_ssize_t read_from_outer(archive* /*inner*/, void* reader, const void** block) {
    auto& self = *static_cast<ArchiveReader*>(reader);
    try {
      *block = self.block_.data();
      return static_cast<la_ssize_t>(self.outer_->read_some(self.block_));
    } catch (...) {
      self.outer_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  // Null at the end.
  archive_entry* next_header() {
    archive_entry* header = nullptr;
    const int status = archive_read_next_header(archive_.get(), &header);
    // A warning here is about a name that the locale cannot spell. The content is unharmed.
    check(status == ARCHIVE_WARN ? ARCHIVE_OK : status);
    return status == ARCHIVE_EOF ? nullptr : header;
  }

  std::size_t read_some(std::span<char> into) {
    const la_ssize_t count = archive_read_data(archive_.get(), into.data(), into.size());
    check(count);
    if (on_read_) on_read_();
    return count;
  }

  void check(la_ssize_t status) const {
    if (outer_failure_) std::rethrow_exception(outer_failure_);
    if (status >= 0) return;
    const char* const reason = archive_error_string(archive_.get());
    throw Error("cannot read or unpack {}: {}", name_,
                reason != nullptr ? reason : "it is cut off or damaged");
  }

  std::string name_;
  int depth_;
  std::function<void()> on_read_;
  ArchiveReader* outer_ = nullptr;
  std::exception_ptr outer_failure_;
  std::vector<char> block_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
};

}  // namespace

void unpack_file(File file, const ReadProgress& progress,
                 const std::function<void(const UnpackedFile&)>& visit) {
  ArchiveReader reader(file.name(), 0);
  reader.open(file, progress);
  reader.visit_all(visit);
}

}  // namespace hindsight::replay
