#include <algorithm>
#include <functional>
#include <map>

#include "base/json/json_writer.hpp"
#include "services/viewer/documents.hpp"

namespace hindsight::viewer {

namespace {

// Equal parts of a stretch of time, each a few pixels wide on a screen.
class Columns {
 public:
  static constexpr std::size_t kCount = 400;

  Columns(double from, double to) : from_(from), to_(to) {}

  // Calls visit(earlier, within) for each column, with the items that come before it and in it. The items are
  // the source's, in order of seq.
  template <class Item, class Visit>
  void share_out(const replay::IndexedSource& source, const std::vector<Item>& items, Visit visit) const {
    const auto time_of = [&](const Item& item) { return source.at(item.seq).time; };
    auto begin = std::ranges::lower_bound(items, from_, {}, time_of);
    for (std::size_t column = 1; column <= kCount; ++column) {
      const double until =
          column == kCount ? to_ : from_ + (to_ - from_) * static_cast<double>(column) / kCount;
      const auto end = std::ranges::upper_bound(begin, items.end(), until, {}, time_of);
      visit(std::span(items.begin(), begin), std::span(begin, end));
      begin = end;
    }
  }

 private:
  double from_;
  double to_;
};

void write_key_counts(JsonWriter& out, const Columns& columns, const replay::IndexedSource& source) {
  using replay::KeyOutcome;
  out.begin_array();
  columns.share_out(source, source.keys, [&](auto /*earlier*/, auto keys) {
    const auto count_of = [&](KeyOutcome outcome) {
      return std::ranges::count(keys, outcome, &replay::KeyEntry::outcome);
    };
    out.begin_array().value(count_of(KeyOutcome::confirmed)).value(count_of(KeyOutcome::pending));
    out.value(count_of(KeyOutcome::rejected) + count_of(KeyOutcome::cascaded) +
              count_of(KeyOutcome::dropped));
    out.end_array();
  });
  out.end_array();
}

void write_tick_counts(JsonWriter& out, const Columns& columns, const replay::IndexedSource& source) {
  out.begin_array();
  if (!source.tick_marks.empty()) {
    columns.share_out(source, source.tick_marks, [&](auto /*earlier*/, auto marks) {
      std::uint32_t deepest = 0;
      std::uint32_t unconfirmed = 0;
      for (const replay::TickMark& mark : marks) {
        deepest = std::max(deepest, mark.depth);
        unconfirmed = std::max(unconfirmed, mark.unconfirmed);
      }
      out.begin_array().value(marks.size()).value(deepest).value(unconfirmed).end_array();
    });
  }
  out.end_array();
}

void write_ranges(JsonWriter& out, const Columns& columns, const replay::IndexedSource& source,
                  const std::vector<replay::Sample>& samples) {
  out.begin_array();
  columns.share_out(source, samples, [&](auto earlier, auto within) {
    out.begin_array();
    if (!within.empty()) {
      const auto [least, most] = std::ranges::minmax(within, {}, &replay::Sample::value);
      out.value(least.value).value(most.value).value(within.back().value);
    } else if (!earlier.empty()) {
      out.value(earlier.back().value);
    }
    out.end_array();
  });
  out.end_array();
}

}  // namespace

std::string digest_document(const replay::MatchIndex& index, double from, double to,
                            std::span<const ActorAttribute> attributes) {
  const Columns columns(from, to);
  std::string text;
  JsonWriter out(text);
  out.begin_object().field("from", from).field("to", to).key("keys").begin_array();
  for (const replay::IndexedSource& source : index.sources()) write_key_counts(out, columns, source);
  out.end_array().key("ticks").begin_array();
  for (const replay::IndexedSource& source : index.sources()) write_tick_counts(out, columns, source);
  out.end_array().key("series").begin_array();
  for (const auto& [actor, attribute] : attributes) {
    const replay::NameTuple id{index.names().find(actor), index.names().find(attribute)};
    for (std::size_t source = 0; source < index.sources().size(); ++source) {
      const auto* samples = replay::find_in(index.sources()[source].samples, id);
      if (samples == nullptr) continue;
      out.begin_object().field("source", source).field("actor", actor).field("attribute", attribute);
      write_ranges(out.key("columns"), columns, index.sources()[source], *samples);
      out.end_object();
    }
  }
  out.end_array().end_object();
  return text;
}

std::vector<ActorAttribute> busiest_attributes(const replay::MatchIndex& index, std::size_t most) {
  std::map<ActorAttribute, std::size_t> changes;
  for (const replay::IndexedSource& source : index.sources()) {
    for (const auto& [id, samples] : source.samples)
      changes[ActorAttribute(id.first.text(), id.second.text())] += samples.size();
  }
  std::multimap<std::size_t, ActorAttribute, std::greater<>> by_changes;
  for (const auto& [attribute, count] : changes) by_changes.emplace(count, attribute);
  std::vector<ActorAttribute> busiest;
  for (auto each = by_changes.begin(); each != by_changes.end() && busiest.size() < most; ++each)
    busiest.push_back(each->second);
  return busiest;
}

}  // namespace hindsight::viewer
