#pragma once

#include <algorithm>

#include "replay/keys/rules/rule.hpp"

// Rules on the answers that a client gets.
namespace hindsight::replay::rules {

struct UnknownKey {
  static constexpr RuleInfo kInfo{
      .name = "unknown-key",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .fires_when =
          "A client receives a verdict on something it never requested, or a catch-up, effect or cue "
          "that carries a client key it never issued. Under `cumulative_acks` a catch-up is exempt.",
      .cause = "one client's key was replicated to another, or an answer outlived the session that asked",
      .help = "send a key only to the client that made it; everyone else must read key 0",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"key_caught_up","key":9}
)"};

  using Hears = List<fact::Verdict, event::KeyCaughtUp, event::EffectApplied, event::CuePlayed>;

  static void on(Check& check, const fact::Verdict& verdict) {
    if (verdict.request != nullptr) return;
    check.report(kInfo, {.about = check.about(verdict.key),
                         .concerns = {.variant = "verdict"},
                         .context = {.ability = verdict.ability},
                         .message = fmt::format("{} was {} under key {}, but this client never requested it",
                                                ability_phrase(verdict.ability),
                                                verdict_word(verdict.accepted), verdict.key)});
  }

  static void on(Check& check, const event::KeyCaughtUp& caught_up) {
    if (!check.status().traits.cumulative_acks) require_issued(check, caught_up, {}, {});
  }

  static void on(Check& check, const event::EffectApplied& applied) {
    if (applied.origin == Origin::replicated)
      require_issued(check, applied, applied.actor, {.effect = applied.effect});
  }

  static void on(Check& check, const event::CuePlayed& played) {
    if (played.origin == Origin::replicated) require_issued(check, played, played.actor, {.cue = played.cue});
  }

  template <class Body>
  static void require_issued(Check& check, const Body& body, Name actor, const Concerns& context) {
    if (body.key == 0 || body.server_key || check.keys().find(body.key) != nullptr) return;
    if (!check.status().is_client()) return;
    const Name what = context.effect ? context.effect : context.cue;
    check.report(kInfo, {.about = check.about(body.key),
                         .actor = actor,
                         .concerns = {.variant = what ? "state" : "catch_up"},
                         .context = context,
                         .message = fmt::format("{} arrived under key {}, which this client never issued",
                                                what ? what.text() : "a catch-up", body.key)});
  }
};

struct DoubleVerdict {
  static constexpr RuleInfo kInfo{
      .name = "double-verdict",
      .severity = Severity::error,
      .needs = Needs::nothing,
      .fires_when = "A request that already has its verdict gets another.",
      .cause =
          "the server handled a resent request again, or rejected an ability that it had already confirmed",
      .help =
          "drop repeated requests on the server, and stop a confirmed ability by ending it, not rejecting it",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"activation_confirmed","ability":"dash","key":1}
{"source":"alice","type":"activation_rejected","ability":"dash","key":1}
)"};

  using Hears = List<fact::Verdict>;

  static void on(Check& check, const fact::Verdict& verdict) {
    const Request* request = verdict.request;
    if (request == nullptr || request->answered == 0) return;
    check.report(kInfo,
                 {.about = check.about(*verdict.issue),
                  .actor = request->actor,

                  // What repeats a verdict is the link, which carries every ability's.
                  .concerns = request->accepted == verdict.accepted ? Concerns{.variant = "repeated"}
                                                                    : Concerns{.ability = request->ability},
                  .context = {.ability = request->ability},
                  .message = fmt::format("{} under key {} was {} and then {}{}; a request gets one verdict",
                                         ability_phrase(verdict.ability), verdict.key,
                                         verdict_word(request->accepted), verdict_word(verdict.accepted),
                                         request->accepted == verdict.accepted ? " again" : ""),
                  .evidence = {request->sent, request->answered}});
  }
};

struct VerdictOrder {
  static constexpr RuleInfo kInfo{
      .name = "verdict-order",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .fires_when = "An actor's request is answered after one that it made later.",
      .cause = "verdicts travel on more than one channel, or the server puts some of them off",
      .help = "answer requests as they arrive, on one reliable ordered channel",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"wave","key":2}
{"source":"alice","type":"activation_confirmed","ability":"wave","key":2}
{"source":"alice","type":"activation_confirmed","ability":"dash","key":1}
)"};

  using Hears = List<event::ActorDestroyed, fact::Verdict>;

  struct Answered {
    Key key = 0;
    Seq sent = 0;
    Seq answered = 0;
  };
  NameMap<Answered> latest_by_actor;
  Purge purge;

  // An answer can be shown to have come too soon only by an older request that is still open.
  void forget_old_answers(const Check& check) {
    Seq oldest_open = check.status().seq;
    for (const Issue& issue : check.keys().issues()) {
      if (issue.owed.verdicts != 0) oldest_open = std::min(oldest_open, issue.issued);
    }
    purge.when_due(latest_by_actor, [&](const auto& entry) { return entry.second.sent < oldest_open; });
  }

  void on(Check&, const event::ActorDestroyed& destroyed) { latest_by_actor.erase(destroyed.actor); }

  void on(Check& check, const fact::Verdict& verdict) {
    if (!verdict.is_first_answer() || verdict.request->waived) return;
    const Request& request = *verdict.request;
    if (purge.is_due(latest_by_actor)) forget_old_answers(check);
    Answered& latest = latest_by_actor[request.actor];
    if (request.sent > latest.sent) {
      latest = {verdict.key, request.sent, check.status().seq};
      return;
    }
    check.report(kInfo,
                 {.about = check.about(*verdict.issue),
                  .actor = request.actor,
                  .context = {.ability = request.ability},
                  .message = fmt::format("the verdict on {} under key {} came after that on key {}, which "
                                         "was requested later",
                                         request.ability.text(), verdict.key, latest.key),
                  .evidence = {request.sent, latest.sent, latest.answered}});
  }
};

struct EndBeforeConfirm {
  static constexpr RuleInfo kInfo{
      .name = "end-before-confirm",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .fires_when = "The server's end of a predicted activation reaches the client before any verdict on it.",
      .cause = "the server ran the ability before it sent the confirmation, and the ability ended at once",
      .help = "send the confirmation before running the ability, on the channel that carries its end",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"ability_started","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"ability_ended","actor":"hero","ability":"dash","key":1,"remote":true}
)"};

  using Hears = List<fact::Ended>;

  static void on(Check& check, const fact::Ended& ended) {
    const KeyId id = check.model().subject();
    if (!ended.event.remote || !id || !check.status().is_client() || check.status().traits.acks_answer)
      return;
    const Issue* issue = check.keys().find(id.number());
    if (issue == nullptr || issue->index != id.index || issue->swept) return;
    const Request* request = issue->request_for(ended.event.ability);
    if (request == nullptr || !request->is_open()) return;
    check.report(kInfo, {.about = check.about(*issue),
                         .actor = request->actor,
                         .concerns = {.ability = request->ability},
                         .message = fmt::format("the server ended {} under key {} before it had confirmed it",
                                                request->ability.text(), issue->key),
                         .evidence = {request->sent},
                         .unless = check.model().has_had_verdicts() ? "" : kUnlessAcksAnswer});
  }
};

struct RejectedStillActive {
  static constexpr RuleInfo kInfo{
      .name = "rejected-still-active",
      .severity = Severity::error,
      .needs = Needs::every_event,
      .uses_frames = true,
      .fires_when =
          "An activation is still running at the end of the frame in which it was rejected. "
          "Non-instanced abilities are exempt.",
      .cause = "the rejection undoes the effects, but nothing ends the ability",
      .help = "end the ability in the handler for its rejection",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"ability_started","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"activation_rejected","ability":"dash","key":1}
{"source":"alice","type":"source_stopped"}
)"};

  using Hears = List<fact::Verdict, fact::FrameEnded>;

  struct Rejection {
    ActivationId id;
    Concern about;
    Seq seq = 0;
    double time = 0;
  };
  CountedVector<Rejection> this_frame;
  Purge purge;

  // Null if the rejected activation is not running.
  static const Activation* find_running(const Check& check, const Rejection& rejection) {
    const Activation* activation = check.model().activations().find(rejection.id);
    const bool is_it = activation != nullptr && activation->running != 0 &&
                       activation->key_id == KeyId{rejection.about.owner, rejection.about.index};
    return is_it ? activation : nullptr;
  }

  void on(Check& check, const fact::Verdict& verdict) {
    if (verdict.accepted || verdict.request == nullptr) return;
    purge.when_due(this_frame, [&](const Rejection& each) {
      return check.keys().find(IssueRef{each.id.key, each.about.life}) == nullptr &&
             find_running(check, each) == nullptr;
    });
    this_frame.push_back({{verdict.request->actor, verdict.ability, {}, verdict.key},
                          check.about(*verdict.issue),
                          check.status().seq,
                          check.status().time});
  }

  void on(Check& check, const fact::FrameEnded& frame) {
    const Activations& activations = check.model().activations();
    for (const Rejection& rejection : this_frame) {
      const auto& [id, about, seq, time] = rejection;
      const Activation* activation = find_running(check, rejection);
      if (activation == nullptr) continue;
      if (activations.find_ability(id.actor, id.ability)->is(Instancing::non_instanced)) continue;
      check.report(kInfo, {.seq = seq,
                           .time = time,
                           .about = about,
                           .actor = id.actor,
                           .concerns = {.ability = id.ability},
                           .message = fmt::format("{} is still running after key {} was rejected",
                                                  id.ability.text(), id.key),
                           .evidence = {activation->started},
                           .frame = &frame,
                           .state = fmt::format("{} is running and should have ended", id.ability.text())});
    }
    this_frame.clear();
  }
};

struct OrphanedChild {
  static constexpr RuleInfo kInfo{
      .name = "orphaned-child",
      .severity = Severity::warning,
      .needs = Needs::nothing,
      .fires_when =
          "An activation is confirmed although a key that it depends on was rejected. This is an error "
          "under the strict profile.",
      .cause = "the server judged the request alone, because it does not know the chain",
      .help = "name the parent in the request, or make the child require a tag that only its parent grants",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"leap","key":1}
{"source":"alice","type":"window_opened","key":2,"parent":1}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"slam","key":2}
{"source":"alice","type":"activation_rejected","ability":"leap","key":1}
{"source":"alice","type":"activation_confirmed","ability":"slam","key":2}
)"};

  using Hears = List<fact::Verdict>;

  static void on(Check& check, const fact::Verdict& verdict) {
    const Issue* issue = verdict.issue;
    if (!verdict.accepted || issue == nullptr || issue->chain.ancestor_rejected == 0) return;
    check.report(kInfo,
                 {.about = check.about(*issue),
                  .actor = verdict.request != nullptr ? verdict.request->actor : Name(),
                  .concerns = {.ability = verdict.ability},
                  .message = fmt::format("{} was confirmed under key {}, though a key that it depends on "
                                         "had been rejected",
                                         ability_phrase(verdict.ability), issue->key),
                  .evidence = {issue->issued, issue->chain.ancestor_rejected},
                  .severity = check.strict() ? Severity::error : Severity::warning,
                  .cause = check.status().is_unreal
                               ? "the server judged the request alone, because Unreal's never knows the chain"
                               : ""});
  }
};

struct RepeatedRefusal {
  static constexpr RuleInfo kInfo{
      .name = "repeated-refusal",
      .severity = Severity::warning,
      .needs = Needs::nothing,
      .uses_clock = true,
      .fires_when =
          "The server refuses one ability of an actor, for one reason, three times within a second. It fires "
          "once for a burst, which a second with no such refusal ends. Refusals in one frame count as one, "
          "since requests that were held up together say nothing of what the client has learnt.",
      .cause =
          "the client does not see what blocks the ability, so a held button mispredicts again and again",
      .help = "replicate or predict whatever blocks it, or hold the input back after a rejection",
      .example = R"({"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"activation_refused","client":"alice","actor":"hero","ability":"dash","key":1,"reason":"cooldown","time":1}
{"source":"server","type":"activation_refused","client":"alice","actor":"hero","ability":"dash","key":2,"reason":"cooldown","time":1.1}
{"source":"server","type":"activation_refused","client":"alice","actor":"hero","ability":"dash","key":3,"reason":"cooldown","time":1.2}
)"};

  using Hears = List<event::ActivationRefused, event::ActivationRejected>;

  static constexpr double kSeconds = 1 + 1e-6;

  struct Refusal {
    Seq seq = 0;
    double time = 0;
    std::uint64_t frame = 0;
    Key key = 0;
  };
  struct Burst {
    Refusal earlier;
    Refusal latest;
    bool reported = false;
  };
  TupleMap<Burst> bursts;  // By client, actor, ability and reason.
  Purge purge;

  std::uint64_t rejections = 0;

  // Only a server knows the reason.
  void on(Check& check, const event::ActivationRejected&) {
    if (++rejections == 3) check.wanting_a_server.push_back(&kInfo);
  }

  void on(Check& check, const event::ActivationRefused& refused) {
    const SourceStatus& now = check.status();
    const auto is_recent = [&](const Refusal& each) {
      return each.seq != 0 && std::abs(now.time - each.time) <= kSeconds;
    };
    purge.when_due(bursts, [&](const auto& entry) { return !is_recent(entry.second.latest); });
    const auto reason =
        static_cast<std::int64_t>(std::uint64_t{refused.reason.id()} << 32U | refused.blocked_by.id());
    Burst& burst = bursts[{refused.client, refused.actor, refused.ability, reason}];
    if (!is_recent(burst.latest)) burst = {};
    // A request that was sent again is still one request.
    if (refused.key != 0 && (refused.key == burst.latest.key || refused.key == burst.earlier.key)) return;
    if (now.has_frames && burst.latest.seq != 0 && burst.latest.frame == now.frame) return;

    const Refusal first = std::exchange(
        burst.earlier, std::exchange(burst.latest, {now.seq, now.time, now.frame, refused.key}));
    if (!is_recent(first) || std::exchange(burst.reported, true)) return;
    if (!now.has_clock) return check.skip(kInfo, kNoClock, 0);
    const std::string why = refusal_text(refused.reason, refused.blocked_by);
    check.report(
        kInfo,
        {.about = check.about(refused.key),
         .actor = refused.actor,
         .concerns = {.ability = refused.ability, .blocked_by = refused.blocked_by, .reason = refused.reason},
         .message = fmt::format("{} was refused three times in {:.2f} s{}{}", refused.ability.text(),
                                now.time - first.time, why.empty() ? "" : ": ", why),
         .evidence = {first.seq, burst.earlier.seq}});
  }
};

using VerdictRules = List<UnknownKey, DoubleVerdict, VerdictOrder, EndBeforeConfirm, RejectedStillActive,
                          OrphanedChild, RepeatedRefusal>;

}  // namespace hindsight::replay::rules
