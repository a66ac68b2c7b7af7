#include "services/game/bugs/bugs.hpp"

#include <algorithm>
#include <array>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "services/game/bugs/faults.hpp"

namespace hindsight::game {
namespace {

constexpr std::array kBugs{
    Bug{"forgotten-undo", "missing-rollback",
        "The dash's trail is removed when it fades, but not on a rejection.", faults::forgotten_undo},
    Bug{"undo-on-a-timer", "early-rollback",
        "The bolt's ghost is removed after a delay that suited the office network.", faults::undo_on_a_timer},
    Bug{"undo-twice", "double-rollback", "The ghost's undo is bound to both rejection and catch-up.",
        faults::undo_twice},
    Bug{"undo-oldest-first", "rollback-order", "The dash undoes its own list of animations from the front.",
        faults::undo_oldest_first},
    Bug{"unbound-child", "missing-cascade",
        "The trail has a nested window's key and no undo, since that key gets no verdict.",
        faults::unbound_child},
    Bug{"predict-from-a-timer", "outside-window",
        "The trail starts a frame later, under the dash's closed window.", faults::predict_from_a_timer},
    Bug{"predict-after-catch-up", "stale-key", "A second trail reuses the dash's key once it has caught up.",
        faults::predict_after_catch_up},
    Bug{"listen-too-late", "data-missed",
        "The server's slam subscribes, and never looks for data that came first.", faults::listen_too_late},
    Bug{"never-consume", "stale-data",
        "The server's slam waits for a second target without consuming the first.", faults::never_consume},
    Bug{"base-on-display", "state-mismatch",
        "The display shows an attribute's base, without the effects on it.", faults::base_on_display},
    Bug{"resent-verdicts", "double-verdict",
        "The link sends rejections twice to be safe, and filters no repeats.", faults::resent_verdicts},
    Bug{"sorted-inbox", "verdict-order", "The link dispatches each frame's messages ability by ability.",
        faults::sorted_inbox},
    Bug{"deferred-verdicts", "end-before-confirm",
        "The link queues verdicts for the next frame, but not ends.", faults::deferred_verdicts},
    Bug{"any-reply-is-yes", "verdict-mismatch",
        "The link reads every answer to a predicted request as a confirmation.", faults::any_reply_is_yes},
    Bug{"cumulative-acks", "unresolved-key",
        "The link keeps only the newest acknowledgement, as if it covered the rest.",
        faults::cumulative_acks},
    Bug{"whole-numbers", "divergence", "The link carries attributes as integers.", faults::whole_numbers},
    Bug{"server-side-bonus", "wrong-amount",
        "The server doubles the rage that a jab gives, and the client does not know.",
        faults::server_side_bonus},
    Bug{"late-state", "flicker",
        "The link hands over acknowledgements at once, and state three frames later.", faults::late_state},
    Bug{"lost-ends", "end-mismatch", "The link drops the server's end of a bolt.", faults::lost_ends},
    Bug{"end-after-aiming", "cut-short",
        "The client ends the slam once it has aimed, a second before the server's hero lands.",
        faults::end_after_aiming},
    Bug{"forgotten-sync", "prediction-skipped",
        "The dash's haste is applied from a timer, with no sync to open a window.", faults::forgotten_sync},
    Bug{"hidden-block", "repeated-refusal",
        "The dash has a check that fails only on the server, and the player holds the button.",
        faults::hidden_block},
    Bug{"blocking-roar", "policy-race",
        "The roar, which the server starts, blocks abilities that the client predicts.",
        faults::blocking_roar},
    Bug{"check-after-confirm", "silent-misprediction",
        "The server confirms a dash, and only then gives it up for want of spare mana.",
        faults::check_after_confirm},
    Bug{"macro", "unrequested",
        "A macro in the link turns each taunt into a request for a jab, and hides the answer.",
        faults::macro},
    Bug{"numbered-clients", "unknown-client", "The server names its clients by their connections' numbers.",
        faults::numbered_clients},
};

}  // namespace

std::span<const Bug> all_bugs() { return kBugs; }

const Bug& find_bug(std::string_view name) {
  const auto* found = std::ranges::find(kBugs, name, &Bug::name);
  if (found == kBugs.end()) {
    throw Error("there is no bug called {}; 'hindsight simulate --list-bugs' lists them", in_quotes(name));
  }
  return *found;
}

}  // namespace hindsight::game
