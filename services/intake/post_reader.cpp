#include "services/intake/post_reader.hpp"

#include <algorithm>
#include <map>

#include "base/terminal/printable.hpp"
#include "base/text/keyword.hpp"
#include "base/text/utf8.hpp"
#include "schemas/batch/batch_encoder.hpp"

namespace hindsight::intake {
namespace {

constexpr unsigned kBadRequest = 400;
constexpr unsigned kTooLarge = 413;
constexpr unsigned kTooSoon = 429;

TraceLine& parse_line(TraceParser& parser, std::string_view text, std::uint64_t number) {
  if (text.size() > limits::kMaxLineBytes)
    throw BadPost(kTooLarge, number, fmt::format("it is longer than {} bytes", limits::kMaxLineBytes));
  try {
    return parser.parse(text);
  } catch (const Error& error) {
    throw BadPost(kBadRequest, number, is_utf8(text) ? error.what() : "it is not UTF-8 text");
  }
}

bool is_a_start(const TraceLine& line) {
  return std::holds_alternative<event::SourceStarted>(line.event.body);
}

}  // namespace

PostReader::Post PostReader::read(std::string_view body) const {
  struct OpenSource {
    Stamp last;
    BatchEncoder encoder;
  };
  const std::string padded = std::string(body).append(TraceParser::kPadding, ' ');
  Post post;
  Names names;
  TraceParser parser(names);
  std::map<SourceName, OpenSource> open;
  const auto keep = [&post](SealedBatch batch) { post.batches.push_back(std::move(batch)); };
  std::string_view rest(padded.data(), body.size());
  for (std::uint64_t number = 1; !rest.empty(); ++number) {
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size() - 1);
    const std::size_t length = end + (rest.substr(end).starts_with("\r\n") ? 2 : 1);
    const std::string_view text = trimmed(without_utf8_mark(rest.substr(0, length)));
    rest.remove_prefix(length);
    if (text.empty()) continue;
    TraceLine& line = parse_line(parser, text, number);
    const SourceName name(line.match, line.source);
    auto found = open.find(name);
    const bool is_first = found == open.end();
    if (is_first)
      found =
          open.emplace(name, OpenSource{stamp_before(name, line, number, post), BatchEncoder(keep)}).first;
    auto& [last, encoder] = found->second;
    if (!is_first && !line.seq && is_a_start(line)) {
      throw BadPost(kBadRequest, number,
                    fmt::format("{} starts again: a restart needs a new name", in_quotes(name.second)));
    }
    Event& event = line.event;
    event.seq = line.seq.value_or(last.seq + 1);
    event.frame = line.frame.value_or(last.frame);
    event.time = line.time.value_or(last.time);
    if (event.seq > limits::kMaxSeq)
      throw BadPost(kBadRequest, number, fmt::format("field \"seq\" would pass {}", limits::kMaxSeq));
    // Posts may overtake one another, so a seq that is missing is never declared to have been dropped.
    if (is_first || event.seq != last.seq + 1) encoder.start(name.first, name.second, event.seq - 1);
    if (const EventCheck check = encoder.add(event); !check.passed())
      throw BadPost(kBadRequest, number, check.problem());
    last = {event.seq, event.frame, event.time};
    if (post.batches.size() + open.size() > kMostBatches) {
      throw BadPost(kTooLarge, number,
                    fmt::format("a post may have at most {} sources and breaks in seq", kMostBatches));
    }
  }
  post.ends.reserve(open.size());
  for (auto& [name, source] : open) {
    source.encoder.seal();
    post.ends.emplace_back(name, source.last);
  }
  return post;
}

// What a source's first line in a post follows.
PostReader::Stamp PostReader::stamp_before(const SourceName& name, const TraceLine& line,
                                           std::uint64_t number, Post& post) const {
  if (!line.seq && is_a_start(line)) return {};
  const auto found = sources_.find(name);
  const Source source = found != sources_.end() ? found->second : Source();
  if (line.seq) {
    // Storing 0 would make the game look as if its clock had gone back.
    const bool lacks_frame = !line.frame && *line.seq > source.has_frame_from;
    if (!lacks_frame && (line.time || *line.seq <= source.has_time_from)) return {*line.seq - 1};
    throw BadPost(
        kBadRequest, number,
        fmt::format("it needs \"{}\", since a line with a \"seq\" takes nothing from an earlier post",
                    lacks_frame ? "frame" : "time"));
  }
  if (source.unanswered_posts != 0)
    throw BadPost(kTooSoon, number,
                  "it has no \"seq\", and its source's last post has not been answered yet");
  if (source.last.seq == 0 && !sees_conflicts_) {
    throw BadPost(
        kBadRequest, number,
        fmt::format("it needs a \"seq\": this gateway has not seen {} start", in_quotes(name.second)));
  }
  post.guesses_a_start |= source.last.seq == 0;
  return source.last;
}

void PostReader::begin(const Post& post, Clock::time_point now) {
  constexpr std::size_t kMostSources = std::size_t{1} << 18U;
  const bool is_full = sources_.size() >= kMostSources;
  if (is_full || now >= sweep_at_) {
    sweep_at_ = now + std::chrono::minutes(1);
    erase_if(sources_, [&](const auto& entry) {
      return entry.second.unanswered_posts == 0 && (is_full || entry.second.forget_at <= now);
    });
  }
  for (const auto& [name, end] : post.ends) {
    Source& source = sources_[name];
    ++source.unanswered_posts;
    source.forget_at = now + kMemory;
  }
}

void PostReader::finish(const Post& post, bool is_stored) {
  for (const auto& [name, end] : post.ends) {
    Source& source = sources_.at(name);
    --source.unanswered_posts;
    if (!is_stored) continue;
    if (end.seq > source.last.seq) source.last = end;
    if (end.frame != 0) source.has_frame_from = std::min(source.has_frame_from, end.seq);
    if (end.time != 0) source.has_time_from = std::min(source.has_time_from, end.seq);
  }
}

}  // namespace hindsight::intake
