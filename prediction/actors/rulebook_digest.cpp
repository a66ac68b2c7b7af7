#include "prediction/actors/rulebook_digest.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>
#include <type_traits>

#include "schemas/batch/crc32.hpp"

namespace hindsight::prediction {
namespace detail {
namespace {

constexpr std::size_t kChecksumWords = 2;
constexpr std::size_t kMostRuns = 64;

// Spells definitions out as bytes that are the same on every platform. Releases must agree on them too, so a
// field that is added later may be written only when it is set.
class Spelling {
 public:
  template <class... Fields>
  void add(const Fields&... fields) {
    (write(fields), ...);
  }

  std::string bytes;

 private:
  template <class Number>
    requires std::is_integral_v<Number> || std::is_enum_v<Number>
  void write(Number number) {
    for (unsigned shift = 0; shift < 32; shift += 8)
      bytes += static_cast<char>(static_cast<std::uint32_t>(number) >> shift);
  }

  // A number that is computed may differ in its last digits from one compiler to another.
  void write(double number) {
    constexpr double kLargest = std::numeric_limits<float>::max();
    write(std::bit_cast<std::uint32_t>(static_cast<float>(std::clamp(number, -kLargest, kLargest)) + 0.0F));
  }

  void write(const std::string& text) {
    write(text.size());
    bytes += text;
  }

  template <class Item>
  void write(const std::vector<Item>& items) {
    write(items.size());
    for (const Item& item : items) write(item);
  }

  void write(const Scaling& it) { add(it.per_level, it.attribute, it.per_point, it.whose); }
  void write(const Change& it) { add(it.attribute, it.op, it.value, it.scaling); }
  void write(const Attribute& it) { add(it.name, it.initial, it.min, it.max); }
  void write(const Tag& it) { add(it.name); }
  void write(const Cue& it) { add(it.name); }
  void write(const TargetKind& it) { add(it.name); }
  void write(const Action& it) { add(it.name, it.undo_on, it.duration, it.survives_cancel); }

  void write(const Effect& it) {
    add(it.name, it.duration, it.period, it.damage, it.modifiers, it.tags, it.cues, it.duration_scaling,
        it.stacking.limit, it.stacking.refresh, it.blocked_by, it.immune_to, it.ends_with_ability);
  }

  void write(const Ability& it) {
    add(it.name, it.policy, it.instancing, it.cost, it.cooldown, it.blocked_by, it.required, it.tags,
        it.cancels, it.triggered_by, it.ended_by, it.cancelled_by);
  }
};

template <class Visit>
void for_each_kind(const Rulebook& rules, Visit visit) {
  visit("attribute", rules.all<Attribute>());
  visit("tag", rules.all<Tag>());
  visit("cue", rules.all<Cue>());
  visit("effect", rules.all<Effect>());
  visit("action", rules.all<Action>());
  visit("ability", rules.all<Ability>());
  visit("target kind", rules.all<TargetKind>());
}

std::size_t run_length(std::size_t count) {
  return std::max<std::size_t>(1, (count + kMostRuns - 1) / kMostRuns);
}
std::size_t count_runs(std::size_t count) { return (count + run_length(count) - 1) / run_length(count); }

// Takes one kind's count and hashes off the front of `rest`. It returns nothing if they are not all there.
std::span<const std::uint16_t> take_kind(std::span<const std::uint16_t>& rest) {
  if (rest.empty() || rest.size() <= count_runs(rest.front())) return rest = {};
  const auto kind = rest.first(1 + count_runs(rest.front()));
  rest = rest.subspan(kind.size());
  return kind;
}

template <class Definition>
std::string describe_difference(const std::string& kind, const std::vector<Definition>& definitions,
                                std::span<const std::uint16_t> own, std::span<const std::uint16_t> other) {
  if (other.empty() || std::ranges::equal(own, other)) return {};
  std::string text;
  if (own.front() != other.front()) {
    text = "the " + kind + " count is " + std::to_string(own.front()) + " here and " +
           std::to_string(other.front()) + " there";
  }
  const std::size_t length = run_length(own.front());
  const std::size_t first =
      length * (std::ranges::mismatch(own.subspan(1), other.subspan(1)).in1 - own.begin() - 1);
  if (length != run_length(other.front()) || first >= definitions.size()) return text;
  const std::size_t last = std::min(first + length, definitions.size()) - 1;
  text += (text.empty() ? "the first " : ", and the first ") + kind + " that differs is ";
  if (last == first) return text + '"' + definitions[first].name + '"';
  return text + "one from \"" + definitions[first].name + "\" to \"" + definitions[last].name + '"';
}

}  // namespace

Digest digest_of(const Rulebook& rules) {
  Digest digest(kChecksumWords);
  Spelling all;
  for_each_kind(rules, [&](const char*, const auto& definitions) {
    all.add(definitions.size());
    digest.push_back(static_cast<std::uint16_t>(definitions.size()));
    for (std::size_t next = 0; next < definitions.size();) {
      const std::size_t start = all.bytes.size();
      const std::size_t end = std::min(next + run_length(definitions.size()), definitions.size());
      while (next < end) all.add(definitions[next++]);
      digest.push_back(static_cast<std::uint16_t>(crc32(std::string_view(all.bytes).substr(start))));
    }
  });
  const std::uint32_t checksum = crc32(all.bytes);
  digest[0] = static_cast<std::uint16_t>(checksum >> 16U);
  digest[1] = static_cast<std::uint16_t>(checksum);
  return digest;
}

std::string find_mismatch(const Rulebook& rules, const Digest& own, const Digest& other) {
  if (own == other) return {};
  auto own_rest = std::span(own).subspan(kChecksumWords);
  auto other_rest = std::span(other).subspan(std::min(kChecksumWords, other.size()));
  std::string place;
  for_each_kind(rules, [&](const char* kind, const auto& definitions) {
    if (place.empty())
      place = describe_difference(kind, definitions, take_kind(own_rest), take_kind(other_rest));
  });
  return "the other side has another rulebook" + (place.empty() ? "" : ": " + place);
}

}  // namespace detail

std::string Rulebook::fingerprint() const {
  const detail::Digest digest = detail::digest_of(*this);
  std::string digits;
  for (const std::uint16_t word : {digest[0], digest[1]}) {
    for (int shift = 12; shift >= 0; shift -= 4) digits += "0123456789abcdef"[(word >> shift) & 0xF];
  }
  return digits;
}

}  // namespace hindsight::prediction
