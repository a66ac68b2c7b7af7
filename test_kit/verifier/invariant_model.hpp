#pragma once

#include <memory>
#include <span>

#include <hindsight/test_kit/checks.hpp>

#include "replay/check/model.hpp"
#include "test_kit/verifier/coverage.hpp"

namespace hindsight::test_kit {

// The rule of every invariant's findings, whose topic is the invariant's name.
inline constexpr replay::RuleInfo kInvariantRule{
    .name = "invariant",
    .severity = replay::Severity::error,
    .needs = replay::Needs::every_event,
    .fires_when = "One of the game's own invariants is false of an actor.",
    .cause = "the event above made it false",
    .help = "mend the game or, if only a prediction breaks it, hold only the server to it",
    .example = {}};

// Judges a match by the game's invariants, and fills in `coverage` afresh. The arguments must outlive it.
std::unique_ptr<replay::Model> make_invariant_model(replay::CheckedMatch& match,
                                                    std::span<const Invariant> invariants,
                                                    Coverage& coverage);

}  // namespace hindsight::test_kit
