#pragma once

#include <vector>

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
          "that carries a client key it never issued.",
      .cause = "one client's key was replicated to another, or an answer outlived the session that asked",
      .help = "send a key only to the client that made it; everyone else must read key 0",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"key_caught_up","key":9}
)"};

  static void on(Check& check, const fact::Verdict& verdict) {
    if (verdict.request != nullptr) return;
    check.report(kInfo, {.about = check.about(verdict.key),
                         .message = fmt::format("{} was {} under key {}, but this client never requested it",
                                                ability_phrase(verdict.ability),
                                                verdict_word(verdict.accepted), verdict.key)});
  }

  static void on(Check& check, const event::KeyCaughtUp& caught_up) {
    require_issued(check, caught_up, {}, {});
  }

  static void on(Check& check, const event::EffectApplied& applied) {
    if (applied.origin == Origin::replicated) require_issued(check, applied, applied.actor, applied.effect);
  }

  static void on(Check& check, const event::CuePlayed& played) {
    if (played.origin == Origin::replicated) require_issued(check, played, played.actor, played.cue);
  }

  template <class Body>
  static void require_issued(Check& check, const Body& body, Name actor, Name what) {
    if (body.key == 0 || body.server_key || check.keys().find(body.key) != nullptr) return;
    if (!check.status().is_client()) return;
    check.report(kInfo, {.about = check.about(body.key),
                         .actor = actor,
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

  static void on(Check& check, const fact::Verdict& verdict) {
    const Request* request = verdict.request;
    if (request == nullptr || request->answered == 0) return;
    check.report(kInfo,
                 {.about = check.about(*verdict.issue),
                  .actor = request->actor,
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

  struct Answered {
    Key key = 0;
    Seq sent = 0;
    Seq answered = 0;
  };
  NameMap<Answered> latest_by_actor;

  void on(Check& check, const fact::Verdict& verdict) {
    if (!verdict.is_first_answer()) return;
    const Request& request = *verdict.request;
    Answered& latest = latest_by_actor[request.actor];
    if (request.sent > latest.sent) {
      latest = {verdict.key, request.sent, check.status().seq};
      return;
    }
    check.report(kInfo,
                 {.about = check.about(*verdict.issue),
                  .actor = request.actor,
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

  static void on(Check& check, const fact::Ended& ended) {
    const KeyId id = check.model().subject();
    if (!ended.event.remote || !id || !check.status().is_client()) return;
    const Issue* issue = check.keys().find(id.number());
    if (issue == nullptr || issue->index != id.index || issue->swept) return;
    const Request* request = issue->request_for(ended.event.ability);
    if (request == nullptr || request->answered != 0) return;
    check.report(kInfo, {.about = check.about(*issue),
                         .actor = request->actor,
                         .message = fmt::format("the server ended {} under key {} before it had confirmed it",
                                                request->ability.text(), issue->key),
                         .evidence = {request->sent}});
  }
};

struct RejectedStillActive {
  static constexpr RuleInfo kInfo{
      .name = "rejected-still-active",
      .severity = Severity::error,
      .needs = Needs::every_event,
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

  struct Rejection {
    ActivationId id;
    Concern about;
    Seq seq = 0;
  };
  std::vector<Rejection> this_frame;

  void on(Check& check, const fact::Verdict& verdict) {
    if (verdict.accepted || verdict.request == nullptr) return;
    this_frame.push_back({{verdict.request->actor, verdict.ability, {}, verdict.key},
                          check.about(*verdict.issue),
                          check.status().seq});
  }

  void on(Check& check, const fact::FrameEnded& frame) {
    const Activations& activations = check.model().activations();
    for (const auto& [id, about, seq] : this_frame) {
      const Activation* activation = activations.find(id);
      if (activation == nullptr || activation->running == 0 || activation->key_id != about.id) continue;
      if (activations.find_ability(id.actor, id.ability)->is(Instancing::non_instanced)) continue;
      check.report(kInfo, {.seq = seq,
                           .about = about,
                           .actor = id.actor,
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
      .cause = "the server judged the request alone, because it does not know the chain; Unreal's never does",
      .help = "name the parent in the request, or make the child require a tag that only its parent grants",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"leap","key":1}
{"source":"alice","type":"window_opened","key":2,"parent":1}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"slam","key":2}
{"source":"alice","type":"activation_rejected","ability":"leap","key":1}
{"source":"alice","type":"activation_confirmed","ability":"slam","key":2}
)"};

  static void on(Check& check, const fact::Verdict& verdict) {
    const Issue* issue = verdict.issue;
    if (!verdict.accepted || issue == nullptr || issue->ancestor_rejected == 0) return;
    check.report(kInfo,
                 {.about = check.about(*issue),
                  .actor = verdict.request != nullptr ? verdict.request->actor : Name(),
                  .message = fmt::format("{} was confirmed under key {}, though a key that it depends on "
                                         "had been rejected",
                                         ability_phrase(verdict.ability), issue->key),
                  .evidence = {issue->issued, issue->ancestor_rejected},
                  .severity = check.strict() ? Severity::error : Severity::warning});
  }
};

using VerdictRules =
    List<UnknownKey, DoubleVerdict, VerdictOrder, EndBeforeConfirm, RejectedStillActive, OrphanedChild>;

}  // namespace hindsight::replay::rules
