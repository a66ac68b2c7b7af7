#include "prediction/actors/slot_value.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace hindsight::prediction::detail {
namespace {

Drop malformed_unless(bool fine) { return fine ? Drop::none : Drop::malformed; }

struct TargetCheck {
  const Rulebook& rules;

  Drop operator()(const Hit& hit) const {
    return malformed_unless(is_finite(hit.point) && is_finite(hit.normal));
  }
  Drop operator()(const Location& location) const { return malformed_unless(is_finite(location.point)); }
  Drop operator()(const ActorList& list) const {
    return malformed_unless(list.actors.size() <= kMaxTargetActors);
  }

  Drop operator()(const CustomTarget& custom) const {
    const TargetKind* kind = rules.find(custom.kind);
    if (kind == nullptr) return Drop::unknown_target_kind;
    return malformed_unless(custom.bytes.size() <= kMaxPayloadBytes &&
                            (!kind->is_valid || kind->is_valid(custom.bytes)));
  }
};

// It writes only numbers and fixed words, so nothing needs escaping. Every value is followed by a comma, and
// close() takes back the last.
struct PayloadWriter {
  std::string& json;

  template <class Number>
  void number(std::string_view before, Number value) const {
    std::array<char, 32> digits{};
    json.append(before).append(digits.data(), std::to_chars(digits.data(), &digits.back(), value).ptr) += ',';
  }

  void close(char bracket) const {
    if (json.back() == ',') json.pop_back();
    json.append({bracket, ','});
  }

  void vector(std::string_view before, Vec3 value) const {
    json.append(before) += '[';
    for (const float part : {value.x, value.y, value.z}) number("", part);
    close(']');
  }

  void operator()(const Hit& hit) const {
    vector(R"("point":)", hit.point);
    vector(R"("normal":)", hit.normal);
    number(R"("actor":)", static_cast<std::uint32_t>(hit.actor));
  }

  void operator()(const Location& location) const { vector(R"("location":)", location.point); }

  void operator()(const ActorList& list) const {
    json += R"("actors":[)";
    for (const ActorId actor : list.actors) number("", static_cast<std::uint32_t>(actor));
    close(']');
  }

  void operator()(const CustomTarget& custom) const {
    number(R"("kind":)", static_cast<unsigned>(custom.kind));
    number(R"("bytes":)", custom.bytes.size());
  }
};

Drop check_tagged_targets(const Rulebook& rules, TagId tag, const TargetData& targets) {
  if (targets.size() > kMaxTargets || (tag != TagId::none && rules.find(tag) == nullptr))
    return Drop::malformed;
  for (const Target& target : targets) {
    if (const Drop drop = std::visit(TargetCheck{rules}, target); drop != Drop::none) return drop;
  }
  return Drop::none;
}

}  // namespace

Drop check_value(const Rulebook& rules, const SlotValue& value) {
  return is_finite(value.vector) ? check_tagged_targets(rules, value.tag, value.targets) : Drop::malformed;
}

Drop check_event(const Rulebook& rules, const GameEvent& event) {
  return std::isfinite(event.magnitude) ? check_tagged_targets(rules, event.tag, event.targets)
                                        : Drop::malformed;
}

void write_json(const SlotValue& value, std::string& json) {
  json = "{";
  const PayloadWriter writer{json};
  if (!value.targets.empty()) {
    json += R"("targets":[)";
    for (const Target& target : value.targets) {
      json += '{';
      std::visit(writer, target);
      writer.close('}');
    }
    writer.close(']');
  }
  if (value.tag != TagId::none) writer.number(R"("tag":)", static_cast<unsigned>(value.tag));
  if (value.vector != Vec3{}) writer.vector(R"("vector":)", value.vector);
  if (value.cancelled) json += R"("cancelled":true,)";
  if (json.size() == 1) return json.clear();
  json.back() = '}';
}

}  // namespace hindsight::prediction::detail
