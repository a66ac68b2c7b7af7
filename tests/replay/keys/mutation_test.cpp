#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "tests/replay/keys/mutation_site.hpp"
#include "tests/replay/support/simulated.hpp"

// Each kind of mutant changes one event of a correct match in a way that no correct game could have recorded.
// Whether it applies at an event is decided from the events alone, never by asking the verifier.
namespace hindsight::replay {
namespace {

using Edit = Site::Edit;

struct Kind {
  const char* name;
  std::vector<std::string> rules;  // One of these must fire.
  Edit (*mutate)(const Site&);     // Empty where it does not apply.
};

const event::EffectApplied& application_of(const Site& site, const event::EffectRemoved& removed) {
  const auto made =
      site.find<event::EffectApplied>(-1, [&](auto& each) { return each.handle == removed.handle; });
  return std::get<event::EffectApplied>(site.at(made.value()).body);
}

// The prediction that the event at the site rolls back, if it is an effect.
const event::EffectApplied* rolled_back(const Site& site) {
  const auto* removed = site.is<event::EffectRemoved>();
  if (removed == nullptr || removed->cause != RemovalCause::rollback) return nullptr;
  return &application_of(site, *removed);
}

const event::ActivationConfirmed* confirmation(const Site& site) {
  const auto* confirmed = site.is<event::ActivationConfirmed>();
  return confirmed != nullptr && !confirmed->server_key ? confirmed : nullptr;
}

const event::EffectApplied* prediction(const Site& site) {
  const auto* applied = site.is<event::EffectApplied>();
  return applied != nullptr && applied->origin == Origin::predicted ? applied : nullptr;
}

bool is_answered_later(const Site& site, Key key) {
  return key != 0 && site.find<event::ActivationConfirmed>(
                         1, [&](auto& each) { return each.key == key && !each.server_key; });
}

std::vector<Kind> drops() {
  return {
      {"DropARollback",
       {"missing-rollback", "missing-cascade"},
       [](const Site& s) { return rolled_back(s) != nullptr ? s.drop() : Edit(); }},
      {"DropARequest",
       {"unknown-key"},
       [](const Site& s) {
         const auto* requested = s.is<event::ActivationRequested>();
         return requested != nullptr && is_answered_later(s, requested->key) ? s.drop() : Edit();
       }},
      {"DropAConfirmation",
       {"unresolved-key", "end-before-confirm"},
       [](const Site& s) {
         // It shows only if a newer key is answered, and the match goes on for longer than the timeout.
         const bool in_time = s.seconds_left() > 10;
         return confirmation(s) != nullptr && in_time ? s.drop() : Edit();
       }},
      {"DropTheCatchUpBeforeARollback",
       {"early-rollback"},
       [](const Site& s) {
         const auto* caught_up = s.is<event::KeyCaughtUp>();
         const auto* undone = caught_up != nullptr ? rolled_back(s.neighbour(1)) : nullptr;
         return undone != nullptr && undone->key == caught_up->key ? s.drop() : Edit();
       }},
      {"DropAnAcceptance",
       {"verdict-mismatch"},
       [](const Site& s) {
         const auto* accepted = s.is<event::ActivationAccepted>();
         return accepted != nullptr && accepted->key != 0 ? s.drop() : Edit();
       }},
      {"DropTheStartOfAKeyedAbility",
       {"double-end"},
       [](const Site& s) {
         const auto* started = s.is<event::AbilityStarted>();
         const bool ends =
             started != nullptr && started->key != 0 && s.find<event::AbilityEnded>(1, [&](auto& each) {
               return each.actor == started->actor && each.ability == started->ability &&
                      each.key == started->key;
             });
         return ends ? s.drop() : Edit();
       }},
      {"DropAPrediction",
       {"double-rollback"},
       [](const Site& s) {
         const auto* made = prediction(s);
         const bool undone = made != nullptr && s.find<event::EffectRemoved>(1, [&](auto& each) {
           return each.handle == made->handle && each.cause == RemovalCause::rollback;
         });
         return undone ? s.drop() : Edit();
       }},
      {"DropDataThatIsDeliveredAtOnce",
       {"stale-data"},
       [](const Site& s) {
         const auto* data = s.is<event::DataReceived>();
         const auto* delivered = s.neighbour(1).is<event::DataDelivered>();
         return data != nullptr && delivered != nullptr && delivered->slot == data->slot ? s.drop() : Edit();
       }},
  };
}

std::vector<Kind> repeats() {
  return {
      {"RepeatARollback",
       {"double-rollback"},
       [](const Site& s) { return rolled_back(s) != nullptr ? s.repeat() : Edit(); }},
      {"RepeatAConfirmation",
       {"double-verdict"},
       [](const Site& s) { return confirmation(s) != nullptr ? s.repeat() : Edit(); }},
      {"RepeatARejection",
       {"double-verdict"},
       [](const Site& s) {
         const auto* rejected = s.is<event::ActivationRejected>();
         return rejected != nullptr && rejected->key != 0 ? s.repeat() : Edit();
       }},
      {"RepeatAnEnd",
       {"double-end"},
       [](const Site& s) { return s.is<event::AbilityEnded>() != nullptr ? s.repeat() : Edit(); }},
      {"RepeatADelivery",
       {"stale-data"},
       [](const Site& s) { return s.is<event::DataDelivered>() != nullptr ? s.repeat() : Edit(); }},
  };
}

std::vector<Kind> swaps() {
  return {
      {"SwapARollbackWithItsCatchUp",
       {"early-rollback"},
       [](const Site& s) {
         const auto* caught_up = s.is<event::KeyCaughtUp>();
         const auto* undone = caught_up != nullptr ? rolled_back(s.neighbour(1)) : nullptr;
         return undone != nullptr && undone->key == caught_up->key ? s.swap_with_next() : Edit();
       }},
      {"SwapTwoRollbacksAfterARejection",
       {"rollback-order"},
       [](const Site& s) {
         const auto* first = rolled_back(s);
         const auto* second = first != nullptr ? rolled_back(s.neighbour(1)) : nullptr;
         const bool rejected =
             second != nullptr && second->key == first->key &&
             s.find<event::ActivationRejected>(-1, [&](auto& each) { return each.key == first->key; });
         return rejected ? s.swap_with_next() : Edit();
       }},
      {"SwapTwoConfirmations",
       {"verdict-order", "unknown-key"},
       [](const Site& s) {
         const auto next = s.find<event::ActivationConfirmed>(1, [](auto& each) { return !each.server_key; });
         return confirmation(s) != nullptr && next ? s.swap_with(*next) : Edit();
       }},
      {"SwapAPredictionWithTheCloseOfItsWindow",
       {"outside-window"},
       [](const Site& s) {
         const auto* made = prediction(s);
         const auto closed = s.find<event::WindowClosed>(
             1, [&](auto& each) { return made == nullptr || each.key == made->key; });
         return made != nullptr && closed ? s.swap_with(*closed) : Edit();
       }},
  };
}

std::vector<Kind> alterations() {
  return {
      {"AlterAnAcceptanceToARefusal",
       {"verdict-mismatch"},
       [](const Site& s) {
         const auto* yes = s.is<event::ActivationAccepted>();
         if (yes == nullptr || yes->key == 0) return Edit();
         return s.become(event::ActivationRefused{
             .client = yes->client, .actor = yes->actor, .ability = yes->ability, .key = yes->key});
       }},
      {"AlterTheKeyOfACatchUp",
       {"unknown-key"},
       [](const Site& s) {
         const auto* caught_up = s.is<event::KeyCaughtUp>();
         if (caught_up == nullptr || caught_up->server_key) return Edit();
         return s.alter(*caught_up, [](auto& e) { e.key = static_cast<Key>((e.key + 10'000) % kLap + 1); });
       }},
      {"AlterAPredictionToHaveNoKey",
       {"outside-window"},
       [](const Site& s) {
         return prediction(s) != nullptr ? s.alter(*prediction(s), [](auto& e) { e.key = 0; }) : Edit();
       }},
      {"AlterAPredictionToDamage",
       {"unpredictable-effect"},
       [](const Site& s) {
         return prediction(s) != nullptr ? s.alter(*prediction(s), [](auto& e) { e.damage = true; }) : Edit();
       }},
      {"AlterAReplicatedRemovalToPredicted",
       {"unpredictable-effect"},
       [](const Site& s) {
         const auto* removed = s.is<event::EffectRemoved>();
         if (removed == nullptr || removed->cause != RemovalCause::replicated) return Edit();
         if (application_of(s, *removed).origin != Origin::replicated) return Edit();
         return s.alter(*removed, [](auto& e) { e.cause = RemovalCause::predicted; });
       }},
      {"AlterAServerKeyToAClients",
       {"policy-violation"},
       [](const Site& s) {
         const auto* started = s.is<event::AbilityStarted>();
         const bool on_client = std::get<event::SourceStarted>(s.at(0).body).role == Role::client;
         if (started == nullptr || !started->server_key || !on_client) return Edit();
         return s.alter(*started, [](auto& e) { e.server_key = false; });
       }},
      {"AlterAnObservedValue",
       {"state-mismatch"},
       [](const Site& s) {
         const auto* observed = s.is<event::StateObserved>();
         if (observed == nullptr || observed->attributes.empty()) return Edit();
         const AttributeValue wrong{observed->attributes[0].attribute, observed->attributes[0].value + 1};
         return Edit([s, observed, wrong](Events& events) {
           s.alter(*observed, [&](auto& e) { e.attributes = {&wrong, 1}; })(events);
         });
       }},
  };
}

std::vector<Kind> all_kinds() {
  std::vector<Kind> kinds;
  for (const auto& group : {drops(), repeats(), swaps(), alterations()})
    kinds.insert(kinds.end(), group.begin(), group.end());
  return kinds;
}

class Mutation : public testing::TestWithParam<Kind> {};

TEST_P(Mutation, EveryMutantIsCaught) {
  constexpr std::size_t kMutantsOfAMatch = 25;
  const Kind& kind = GetParam();
  std::size_t tried = 0;
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const Scene correct = simulated({.seed = seed, .network = {.latency = 0.08, .jitter = 0.1, .loss = 0.1}});
    ASSERT_THAT(errors_in(correct), testing::IsEmpty());
    std::vector<std::tuple<std::string, std::size_t, Edit>> mutants;
    for (const auto& [source, events] : correct.sources) {
      for (std::size_t place = 0; place < events.size(); ++place) {
        if (Edit edit = kind.mutate({events, place}))
          mutants.emplace_back(source, place + 1, std::move(edit));
      }
    }
    std::shuffle(mutants.begin(), mutants.end(), std::mt19937(seed));
    mutants.resize(std::min(mutants.size(), kMutantsOfAMatch));
    for (const auto& [source, seq, edit] : mutants) {
      Scene mutant = correct;
      edit(mutant.sources[source]);
      renumber(mutant.sources[source]);
      std::vector<std::string> rules;
      for (const std::string& error : errors_in(mutant)) rules.push_back(error.substr(0, error.find(' ')));
      EXPECT_THAT(rules, testing::Contains(testing::AnyOfArray(kind.rules)))
          << "seed " << seed << ", " << source << " #" << seq;
    }
    tried += mutants.size();
  }
  EXPECT_GE(tried, 5U);
}

INSTANTIATE_TEST_SUITE_P(, Mutation, testing::ValuesIn(all_kinds()),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace hindsight::replay
