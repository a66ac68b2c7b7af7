#pragma once

#include <set>
#include <vector>

#include "replay/check/reporter.hpp"
#include "replay/keys/model/source_model.hpp"

namespace hindsight::replay {

// `id` is absent for a server key. `issued` tells apart two lives of one id, where it is known.
inline Concern key_concern(Key key, KeyId id = {}, Seq issued = 0) {
  return {key != 0 ? kKeySubject : std::string_view(), key, id.client, id.index, issued};
}

inline Concern key_concern(KeyId id, Seq issued = 0) { return key_concern(id.number(), id, issued); }

// A rule's view of one source's keys, and its way to report.
class Check : public Reporter {
 public:
  Check(const CheckedMatch& match, CheckedSource& source, const SourceModel& model)
      : Reporter(match, source), model_(&model) {}

  const SourceModel& model() const { return *model_; }
  const KeyTable& keys() const { return model_->keys(); }

  Concern about(const Issue& issue) const {
    return key_concern(issue.key, {model_->name(), issue.index}, issue.issued);
  }
  // For a key that the current event names.
  Concern about(Key key) const { return about(key, model_->subject()); }
  Concern about(Key key, KeyId id) const {
    if (!id) return key_concern(key);
    const Issue* issue = id.client == model_->name() ? keys().find(id.number()) : nullptr;
    return key_concern(id, issue != nullptr && issue->index == id.index ? issue->issued : 0);
  }

  // As Reporter::report(), but for a key whose answers may be those of an earlier world's key of that number.
  // Its findings wait for the timeout, and are dropped if a second answer shows that the first was late.
  // A finding about a key of this source gets the ability that was requested under it as context.
  void report(const RuleInfo& rule, Report report);
  void on(const fact::AnsweredLate& late);
  // Reports what has waited long enough or, with `all`, all that is waiting.
  void release_doubted(bool all);

  // Rules that would have had something to check if the match had a server.
  std::vector<const RuleInfo*> wanting_a_server;

 private:
  struct Doubted {
    const RuleInfo* rule = nullptr;
    Report report;
    std::optional<fact::FrameEnded> frame;
    double since = 0;
  };

  const SourceModel* model_;
  CountedVector<Doubted> doubted_;
  std::set<Seq> answered_late_;  // The events that issued those keys.
};

}  // namespace hindsight::replay
