#include "replay/input/input_walk.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>

#include "base/terminal/first_few.hpp"
#include "replay/input/files/unusable_file.hpp"
#include "replay/input/input_file.hpp"
#include "replay/input/log_input.hpp"
#include "storage/log/directory.hpp"

namespace hindsight::replay {
namespace {

namespace fs = std::filesystem;

// In the order that a person would count them, with part-9 before part-10.
std::vector<fs::path> paths_in(const fs::path& directory) {
  std::error_code error;
  const fs::directory_iterator listing(directory, error);
  if (error) throw Error("cannot list {}: {}", directory.string(), error.message());
  std::vector<fs::path> paths(fs::begin(listing), fs::end(listing));
  std::ranges::sort(paths, [](const fs::path& left, const fs::path& right) {
    return ::strverscmp(left.c_str(), right.c_str()) < 0;
  });
  return paths;
}

}  // namespace

bool InputWalk::is_new(const fs::path& path) {
  std::error_code missing;  // Opening the path reports this.
  const fs::path real = fs::canonical(path, missing);
  return missing || seen_.insert(real).second;
}

void InputWalk::add(const std::string& input) {
  inputs_.push_back(input == "-" ? "standard input" : input);
  if (input == "-") return add_file(File::standard_input(), false);
  if (is_address(input) && options_->open_address) {
    if (seen_.insert(input).second) logs_.push_back(options_->open_address(input, *options_));
    return;
  }
  if (!is_new(input)) return;
  std::error_code missing;
  fs::is_directory(input, missing) ? add_directory(input) : add_file(File(input, O_RDONLY), false);
}

void InputWalk::add_directory(const fs::path& directory) {
  // A log that has lost its marker is opened too, so that it is reported as damaged.
  if (storage::is_log(directory) || storage::read_durable_size(directory) != 0)
    return logs_.push_back(open_log_input(directory));
  for (const fs::path& path : paths_in(directory)) {
    std::error_code broken_link;
    const fs::file_status status = fs::status(path, broken_link);
    const bool is_hidden = path.filename().string().starts_with('.') || path.filename() == "lost+found";
    if (is_hidden || !(fs::is_directory(status) || fs::is_regular_file(status))) {
      unrelated_.push_back(path);
    } else if (is_new(path)) {
      fs::is_directory(status) ? add_directory(path) : add_file(File(path, O_RDONLY), true);
    }
  }
}

void InputWalk::add_file(File file, bool was_found) {
  ReadProgress progress;
  if (options_->progress)
    progress = [this](std::uint64_t done, std::uint64_t total) {
      options_->progress("reading", done, total);
    };
  unpack_file(std::move(file), progress, [&](const UnpackedFile& unpacked) {
    try {
      stage_file(unpacked, was_found || unpacked.is_member, *staging_, *options_);
      has_staged_ = true;
    } catch (const NothingToCheck& reason) {
      nothing_to_check_.emplace_back(reason.what());
    } catch (const UnrelatedFile&) {
      if (!was_found && !unpacked.is_member) throw;
      unrelated_.push_back(unpacked.name);
      if (const fs::path path(unpacked.name); unpacked.is_member && path.filename() == storage::kMarker)
        packed_logs_.push_back(path.parent_path());
    }
  });
}

// A log is a database, which can be opened only on disk. Its files are not named one by one.
void InputWalk::tell_of_packed_logs(bool found_nothing) {
  for (const std::string& log : packed_logs_) {
    const std::string advice = fmt::format(
        "{} is a Hindsight log, which cannot be read inside an archive; unpack it and give the folder", log);
    if (found_nothing) throw Error(advice);
    options_->warn(advice);
    const auto is_inside = [folder = log + "/"](const std::string& text) { return text.starts_with(folder); };
    std::erase_if(unrelated_, is_inside);
    std::erase_if(nothing_to_check_, is_inside);
  }
}

std::vector<std::unique_ptr<Input>> InputWalk::finish() {
  const bool found_nothing = logs_.empty() && !has_staged_;
  tell_of_packed_logs(found_nothing);
  if (found_nothing && nothing_to_check_.size() == 1) throw Error(nothing_to_check_.front());
  if (found_nothing && nothing_to_check_.empty() && inputs_.size() == 1)
    throw Error("{} is not a Hindsight log, and holds no trace or log", inputs_.front());
  if (!unrelated_.empty())
    options_->note("passed over what is not a trace or an Unreal log: " + first_few(unrelated_));
  for (const std::string& reason : nothing_to_check_) options_->note(reason);
  if (found_nothing) throw Error("there is nothing to check in {}", first_few(inputs_));
  staging_->finish(options_->warn);
  logs_.push_back(std::move(staging_));
  return std::move(logs_);
}

}  // namespace hindsight::replay
