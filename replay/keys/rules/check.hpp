#pragma once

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

 private:
  const SourceModel* model_;
};

}  // namespace hindsight::replay
