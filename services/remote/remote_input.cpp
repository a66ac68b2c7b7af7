#include "services/remote/remote_input.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include "services/remote/remote_source.hpp"

namespace hindsight::remote {
namespace {

class RemoteInput final : public replay::Input {
 public:
  RemoteInput(const std::string& address, const Credentials& credentials, const replay::InputOptions& options)
      : log_(address, credentials), selection_(options.selection), warn_(options.warn) {}

  std::vector<std::string> matches() const override {
    const std::scoped_lock lock(mutex_);
    if (!fits_) fits_ = list_matches();
    std::vector<std::string> names;
    names.reserve(fits_->size());
    for (const auto& [name, fit] : *fits_) names.push_back(name);
    return names;
  }

  std::optional<bool> fits_selection(const std::string& match) const override {
    const std::scoped_lock lock(mutex_);
    const feed::Fit fit = fits_ && fits_->contains(match) ? fits_->at(match) : feed::Fit::unknown;
    if (fit != feed::Fit::selected && fit != feed::Fit::left_out) return std::nullopt;
    return fit == feed::Fit::selected;
  }

  bool remembers(const std::string& match) const override { return !list_sources(match).empty(); }

  std::vector<std::unique_ptr<replay::SourcePart>> sources(const std::string& match) const override {
    if (is_known_to_lack(match)) return {};
    std::vector<feed::ListedSource> listed = list_sources(match);
    note_pruned(match, listed);
    std::erase_if(listed, [](const feed::ListedSource& source) { return source.readable.empty(); });
    check_unchanged(match, listed);
    // A match's sources are read side by side, so their pages share a budget.
    constexpr std::size_t kMatchBytes = std::size_t{16} << 20U;
    const auto page_bytes =
        static_cast<std::uint32_t>(kMatchBytes / std::max<std::size_t>(listed.size(), 64));
    std::vector<std::unique_ptr<replay::SourcePart>> parts;
    parts.reserve(listed.size());
    for (feed::ListedSource& source : listed)
      parts.push_back(std::make_unique<RemoteSource>(log_, match, std::move(source), page_bytes));
    return parts;
  }

  // A match is asked for these only after its sources, whose list has them.
  std::vector<std::string> pruned_sources(const std::string& match) const override {
    const std::scoped_lock lock(mutex_);
    const auto known = pruned_.find(match);
    return known != pruned_.end() ? known->second : std::vector<std::string>();
  }

 private:
  void note_pruned(const std::string& match, const std::vector<feed::ListedSource>& listed) const {
    std::vector<std::string> pruned;
    for (const feed::ListedSource& source : listed) {
      if (source.leaves_gap) pruned.push_back(source.name);
    }
    const std::scoped_lock lock(mutex_);
    if (!pruned.empty()) pruned_[match] = std::move(pruned);
  }

  std::map<std::string, feed::Fit> list_matches() const {
    std::map<std::string, feed::Fit> fits;
    feed::Query query{.labels = selection_.labels, .since = selection_.since, .until = selection_.until};
    feed::Page page;
    while (!page.finished) {
      page = log_.ask(feed::Verb::list_matches, query).page;
      for (feed::ListedMatch& match : page.matches) fits.emplace(std::move(match.name), match.fit);
      if (std::exchange(query.from, page.resume) == page.resume && !page.finished)
        log_.refuse_malformed("its list of matches does not move on");
    }
    if (page.restricted)
      warn_(fmt::format("this key may not read everything at {}, so it may have other matches",
                        log_.address()));
    return fits;
  }

  std::vector<feed::ListedSource> list_sources(const std::string& match) const {
    std::vector<feed::ListedSource> listed;
    feed::Query query{.match = match};
    for (feed::Page page; !page.finished;) {
      page = log_.ask(feed::Verb::list_sources, query).page;
      if (!page.finished && (page.sources.empty() || page.sources.back().name <= query.after))
        log_.refuse_malformed("its list of sources does not move on");
      std::ranges::move(page.sources, std::back_inserter(listed));
      if (!listed.empty()) query.after = listed.back().name;
    }
    return listed;
  }

  bool is_known_to_lack(const std::string& match) const {
    const std::scoped_lock lock(mutex_);
    if (fits_) return !fits_->contains(match);
    const auto seen = sizes_.find(match);
    return seen != sizes_.end() && seen->second == 0;
  }

  // Later batches are left out, so a match can only lose events. Commands open a match more than once, and
  // must find the same each time.
  void check_unchanged(const std::string& match, const std::vector<feed::ListedSource>& sources) const {
    std::uint64_t events = 0;
    for (const feed::ListedSource& source : sources) {
      for (const auto& [first, last] : source.readable) events += last - first + 1;
    }
    const std::scoped_lock lock(mutex_);
    if (sizes_.try_emplace(match, events).first->second != events || (fits_ && events == 0))
      log_.refuse_pruned(match);
  }

  RemoteLog log_;
  replay::Selection selection_;
  std::function<void(const std::string&)> warn_;
  mutable std::mutex mutex_;
  mutable std::optional<std::map<std::string, feed::Fit>> fits_;  // Of every match, once they are listed.
  mutable std::map<std::string, std::uint64_t> sizes_;            // The events of each match that was opened.
  mutable std::map<std::string, std::vector<std::string>> pruned_;
};

}  // namespace

std::unique_ptr<replay::Input> open_remote_input(const std::string& address, const Credentials& credentials,
                                                 const replay::InputOptions& options) {
  return std::make_unique<RemoteInput>(address, credentials, options);
}

}  // namespace hindsight::remote
