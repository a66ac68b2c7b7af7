#include "replay/baseline/baseline_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/keyword.hpp"
#include "replay/input/files/text_reader.hpp"

namespace hindsight::replay {
namespace {

std::string_view comment_in(std::string_view line) {
  return line.substr(std::min(line.find('#'), line.size()));
}

}  // namespace

BaselineFile::BaselineFile()
    : end_(
          "# Known bugs, which `hindsight verify --baseline` and `hindsight triage --baseline` do not fail "
          "on.\n"
          "# Only a line's fingerprint counts. Delete the line once its bug is fixed.\n\n") {}

BaselineFile::BaselineFile(const std::filesystem::path& path) {
  File file(path, O_RDONLY);
  const UnpackedFile content{.name = path.string(),
                             .read_some = [&](std::span<char> into) { return file.read_some(into); }};
  TextReader reader(content);
  std::string comment;
  while (const std::optional<std::string_view> line = reader.next_line()) {
    const std::string_view word = trimmed(line->substr(0, line->find('#')));
    if (!word.empty()) {
      const std::optional<Fingerprint> fingerprint = parse_fingerprint(word);
      if (!fingerprint) {
        throw Error(
            "{}:{}: {} is not a fingerprint; a line of a baseline has 16 hex digits, a comment after #, or "
            "both",
            reader.name(), reader.line_number(), in_quotes(word));
      }
      bugs_.push_back(
          {std::exchange(end_, {}), std::exchange(comment, {}), std::string(*line), *fingerprint});
      fingerprints_.insert(*fingerprint);
    } else if (comment_in(*line).empty()) {
      end_ += std::exchange(comment, {}) + '\n';
    } else {
      comment.append(*line) += '\n';
    }
  }
  end_ += comment;
}

void BaselineFile::add(const Finding& example) {
  const Fingerprint fingerprint = example.fingerprint();
  insert({.before = {},
          .comment = {},
          .line = fmt::format("{}  # {}", to_string(fingerprint), printable(example.bug_name())),
          .fingerprint = fingerprint});
}

void BaselineFile::add(const BaselineFile& other) {
  for (const ListedBug& bug : other.bugs_) insert({{}, bug.comment, bug.line, bug.fingerprint});
}

// A sorted file stays sorted, so that two branches which each add a bug seldom conflict.
void BaselineFile::insert(ListedBug bug) {
  if (!fingerprints_.insert(bug.fingerprint).second) return;
  const auto place = std::ranges::find_if(
      bugs_, [&](const ListedBug& each) { return comment_in(each.line) > comment_in(bug.line); });
  if (bugs_.empty()) {
    bug.before = std::exchange(end_, {});
  } else if (place == bugs_.begin()) {
    bug.before = std::exchange(place->before, {});
  }
  bugs_.insert(place, std::move(bug));
}

void BaselineFile::keep_only(const Baseline& kept) {
  std::string orphaned;
  for (ListedBug& bug : std::exchange(bugs_, {})) {
    orphaned += bug.before;
    if (!kept.contains(bug.fingerprint)) {
      fingerprints_.erase(bug.fingerprint);
      continue;
    }
    bug.before = std::exchange(orphaned, {});
    bugs_.push_back(std::move(bug));
  }
  end_.insert(0, orphaned);
}

std::string BaselineFile::text() const {
  std::string text;
  for (const ListedBug& bug : bugs_) text += bug.before + bug.comment + bug.line + '\n';
  return text + end_;
}

}  // namespace hindsight::replay
