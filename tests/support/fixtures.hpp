#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/os/temporary_directory.hpp"
#include "schemas/batch/batch_header.hpp"
#include "storage/log/envelope.hpp"

namespace hindsight::storage {
class LogWriter;
}

// Small builders and probes that tests of every layer share.
namespace hindsight::test {

// A batch of notes. Note #7 says "7" and then `suffix`.
SealedBatch notes(std::string_view match, std::string_view source, Seq first, Seq last,
                  std::string_view suffix = {});

// Random letters, which hardly compress.
std::string noise(std::size_t bytes, std::uint32_t seed);

// Every seq that the log holds for a source, in the order of a scan. A repeat would show twice.
std::vector<Seq> stored_seqs(const std::string& log, std::string_view match, std::string_view source);
storage::Envelope stored_envelope(const std::string& log, std::uint64_t position);
std::vector<Seq> seq_range(Seq first, Seq last);

// Both prune all that those sources have, though it is in the journal. The caller commits.
void prune_sources(storage::LogWriter& log, const std::vector<storage::SourceId>& sources,
                   WallTime time = {});
void prune_match(storage::LogWriter& log, const std::string& match, WallTime time = wall_clock_now());
// Whether any file under it has the text, as it is or in a compressed block of a table file. It does not look
// into a run of batches that is compressed by itself, so keep a source under a kilobyte.
bool is_on_disk(const std::string& directory, std::string_view text);

// Returns the path.
std::string write_file(const std::string& path, std::string_view content);
std::string read_file(const std::string& path);

// Of all the files under it, though some may be deleted meanwhile.
std::uint64_t bytes_under(const std::string& directory);
// What each of a process's file descriptors leads to.
std::vector<std::string> open_files(int process);

// The message of the Error that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

// A long test runs its short form unless that environment variable gives another count.
int rounds_from(const char* variable, int short_form);

// False if `condition` has not held within a minute.
bool eventually(const std::function<bool()>& condition);

}  // namespace hindsight::test
