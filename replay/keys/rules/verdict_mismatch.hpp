#pragma once

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <vector>

#include "replay/keys/rules/roster.hpp"
#include "replay/keys/rules/rule.hpp"

namespace hindsight::replay::rules {

class VerdictMismatch {
 public:
  static constexpr RuleInfo kInfo{
      .name = "verdict-mismatch",
      .severity = Severity::error,
      .needs = Needs::both_sides,
      .fires_when =
          "The first verdict that a client receives on a request is not the one that the server gave. "
          "Or every server's recording is whole, and none gave one.",
      .cause = "the answer was sent under the wrong key or to the wrong client, or the client made it up",
      .help =
          "send the verdict that the server reached, with the request's own key, to the client that asked",
      .example = R"({"source":"alice","type":"source_started","role":"client"}
{"source":"alice","type":"activation_requested","actor":"hero","ability":"dash","key":1}
{"source":"alice","type":"activation_confirmed","ability":"dash","key":1}
{"source":"server","type":"source_started","role":"server"}
{"source":"server","type":"activation_refused","client":"alice","actor":"hero","ability":"dash","key":1}
)"};

  using Hears = List<fact::Verdict, ServerAct>;

  void on(Roster& roster, Side& client, const fact::Verdict& verdict) {
    if (!verdict.is_first_answer()) return;
    if (!client.is_in_step(verdict.issue->index)) return;
    const Request& request = *verdict.request;
    meet(roster, client, {client.name(), request.ability, {}, verdict.issue->index},
         {.source = client.name(),
          .seq = client.status().seq,
          .accepted = verdict.accepted,
          .actor = request.actor,
          .sent = request.sent,
          .issued = verdict.issue->issued,
          .time = client.status().time},
         roster.worth_waiting_for_servers());
  }

  void on(Roster& roster, Side& client, const ServerAct& act) {
    if (!act.is_verdict()) return;
    meet(roster, client, {client.name(), act.what, {}, act.index},
         {.source = act.server, .seq = act.seq, .accepted = act.kind == ServerAct::Kind::accepted},
         roster.may_testify(client));
    // A verdict that was lost on its way has no other half to wait for.
    purge_.when_due(unmatched_, [&](const auto& entry) {
      const Side& side = roster.side(entry.first.first);
      return entry.second.front().source != side.name() &&
             (!roster.may_testify(side) || side.has_lapped(entry.first.number));
    });
  }

  std::size_t unpaired() const { return unmatched_.size(); }

  void finish(Roster& roster) {
    std::vector<std::pair<NameTuple, Half>> alone;
    for (const auto& [request, halves] : unmatched_) {
      if (halves.front().source != request.first) continue;
      if (!roster.silence_is_proof(roster.side(request.first), kInfo, request.number)) continue;
      for (std::size_t i = halves.paired; i < halves.all.size(); ++i)
        alone.emplace_back(request, halves.all[i]);
    }
    const auto rank = [](const Half& half) { return std::tuple(half.source.text(), half.seq); };
    std::sort(alone.begin(), alone.end(), [&](auto& a, auto& b) { return rank(a.second) < rank(b.second); });
    for (const auto& [request, received] : alone)
      report(roster, roster.side(request.first), request, received, nullptr);
  }

 private:
  // A verdict as one side recorded it. The last four fields are the client's.
  struct Half {
    Name source{};
    Seq seq = 0;
    bool accepted = false;
    Name actor{};
    Seq sent = 0;
    Seq issued = 0;
    double time = 0;
  };

  // All from one side, oldest first. There are several only if the client's counter has gone back.
  struct Halves {
    SmallVector<Half, 1> all;
    std::size_t paired = 0;

    const Half& front() const { return all[paired]; }
  };

  void meet(Roster& roster, Side& client, const NameTuple& request, const Half& half, bool worth_keeping) {
    const bool from_client = half.source == client.name();
    const auto found = unmatched_.find(request);
    if (found == unmatched_.end() || (found->second.front().source == client.name()) == from_client) {
      if (worth_keeping) unmatched_[request].all.push_back(half);
      if (worth_keeping && from_client) ++client.unpaired_verdicts;
      return;
    }
    const Half other = found->second.front();
    if (++found->second.paired == found->second.all.size()) unmatched_.erase(found);
    if (!from_client) --client.unpaired_verdicts;
    if (other.accepted != half.accepted) {
      report(roster, client, request, from_client ? half : other, from_client ? &other : &half);
    }
  }

  static void report(Roster& roster, Side& client, const NameTuple& request, const Half& received,
                     const Half* given) {
    const KeyId id{client.name(), request.number};
    const char* truth = "no server gave a verdict on it";
    if (given != nullptr) truth = given->accepted ? "the server accepted it" : "the server refused it";
    std::string_view variant = received.accepted ? "confirmed" : "rejected";
    if (given == nullptr) variant = "never_given";
    roster.report_paired(
        client, client, kInfo,
        {.seq = received.seq,
         .time = received.time,
         .about = key_concern(id, received.issued),
         .actor = received.actor,
         .concerns = {.variant = variant},
         .context = {.ability = request.second},
         .message = fmt::format("{} under key {} was {} on the client, but {}", request.second.text(),
                                id.number(), verdict_word(received.accepted), truth),
         .evidence = {received.sent, given != nullptr ? Citation(given->source, given->seq) : Citation(0)}});
  }

  TupleMap<Halves> unmatched_;  // By client, ability and key index.
  Purge purge_;
};

}  // namespace hindsight::replay::rules
