#pragma once

#include <span>
#include <string>
#include <string_view>

#include "replay/keys/model/source_model.hpp"

// Phrases that several findings and reports share.
namespace hindsight::replay {

// With no trailing zeros, and no more digits than values_agree() looks at.
std::string number_text(double value);
// "[a, b]", in order of text.
std::string set_text(std::span<const Name> names);
// "mana -10, speed x2", or the first few of many.
std::string amounts_text(std::span<const Modifier> modifiers);
// " under key 7", " under server key 7", or nothing for key 0.
std::string under_key(Key key, bool server_key);
// Why the server refused: "cooldown", "blocked by roar", or nothing.
std::string refusal_text(Name reason, Name blocked_by);

inline std::string_view verdict_word(bool accepted) { return accepted ? "confirmed" : "rejected"; }
inline std::string_view ability_phrase(Name ability) { return ability ? ability.text() : "an activation"; }
inline std::string_view slot_name(Name slot) { return slot ? slot.text() : "target"; }

// What is wrong while this stays: "mana is 90 and should be 100".
std::string harm_of(const SourceModel& model, const SideEffect& stuck);
std::string harm_of(const Absence& stuck);

// Why a key is waiting.
struct Wait {
  Name actor{};
  Seq since = 0;
  std::string phrase;  // "dash had no verdict"
  std::string harm;
  Concerns concerns{};  // The ability that has no verdict, or else what is still predicted.
};
Wait wait_of(const SourceModel& model, const Issue& issue);

}  // namespace hindsight::replay
