#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "replay/keys/rules/rule.hpp"

namespace hindsight::replay::rules {

struct EngineWarning {
  static constexpr RuleInfo kInfo{
      .name = "engine-warning",
      .severity = Severity::warning,
      .needs = Needs::nothing,
      .fires_when = "An imported Unreal log holds one of the engine's own warnings about prediction.",
      .cause = "it depends on the warning, and the finding says which",
      .help = "follow the finding's advice, and read the engine's own words in the event that it cites",
      .example = R"({"source":"alice","type":"source_started","role":"client","partial":true}
{"source":"alice","type":"engine_warning","warning":"unacknowledged_key","key":38}
)"};

  using Hears = List<event::EngineWarning>;

  struct Meaning {
    std::string_view warning;
    std::string_view message;
    std::string_view cause;
    std::string_view help;
  };
  static constexpr std::array<Meaning, 9> kMeanings = {{
      {"unacknowledged_key", "the engine swept a key that was never acknowledged",
       "the key never reached the server, or its acknowledgement was overwritten; what was predicted under "
       "it may have stuck",
       "send every key that something is predicted under, and keep fewer than 32 in flight"},
      {"key_not_sent", "a window predicted something and sent nothing to the server",
       "no request, target data or sync point carried the window's key",
       "send the key from inside the window, with a sync point if nothing else goes, or leave the step to "
       "the server"},
      {"caught_up_before_verdict", "a key caught up while its ability was still waiting for a verdict",
       "the acknowledgement overtook the verdict, which is harmless if the verdict follows",
       "if no verdict follows, look at why the server did not answer"},
      {"target_data_overwritten", "target data was overwritten before it was consumed",
       "the client sent again before the server's task took the earlier value",
       "consume target data as soon as it is delivered, and listen again at once"},
      {"wrong_side", "an ability was triggered on a side where its net policy does not let it start",
       "an event that both sides see triggers the ability on both",
       "trigger it only where it may start, or change its net execution policy"},
      {"replicated_per_execution",
       "an ability is both instanced per execution and replicated, which cannot be predicted",
       "the client's instance and the server's cannot be matched up",
       "instance it per actor, or turn its replication off"},
      {"without_authority", "a client called something that only the server may, such as removing an effect",
       "code that runs on both sides removes or changes an effect, which the engine does not predict",
       "make the call only where the actor has authority, and let the result replicate"},
      {"server_key_received", "a key of the server's arrived among the acknowledgements of the client's keys",
       "it takes one of their slots, so an acknowledgement may be lost and its prediction stick",
       "on the server, turn off the variable that the engine names, CVarReplicateServerKeysAsAcknowledged"},
      {"server_key_replicated", "the server sent a key of its own as if it acknowledged a client's",
       "it takes one of the slots for acknowledgements, so one may be lost and its prediction stick",
       "turn off the variable that the engine names, CVarReplicateServerKeysAsAcknowledged"},
  }};

  static void on(Check& check, const event::EngineWarning& warning) {
    const std::string_view name = warning.warning.text();
    const auto* known = std::find_if(kMeanings.begin(), kMeanings.end(),
                                     [&](const Meaning& each) { return each.warning == name; });
    const Meaning meaning = known != kMeanings.end() ? *known : Meaning{name, name, {}, {}};
    // Each warning stands alone, since one key can earn several kinds.
    check.report(kInfo,
                 {.about = key_concern(warning.key),
                  .concerns = {.warning = warning.warning},
                  .message = warning.key == 0 ? std::string(meaning.message)
                                              : fmt::format("{} (key {})", meaning.message, warning.key),
                  .cause = meaning.cause,
                  .help = meaning.help});
  }
};

}  // namespace hindsight::replay::rules
