#include "tests/replay/live/plays.hpp"

#include <deque>
#include <utility>

namespace hindsight::test {
namespace {

// Gives the clients' names their suffix wherever the game uses them.
class SuffixingSink final : public EventSink {
 public:
  SuffixingSink(const std::string& match, std::string_view source, std::string suffix, Batches& batches)
      : suffix_(std::move(suffix)),
        sink_(
            match, std::string(source) + suffix_,
            [&](SealedBatch batch) { batches.push_back(std::move(batch)); }, 40) {}

  Name intern(std::string_view text) override {
    return text == "alice" || text == "bob" ? sink_.intern(std::string(text) + suffix_) : sink_.intern(text);
  }
  void set_clock(std::uint64_t frame, double seconds) override { sink_.set_clock(frame, seconds); }
  void write(const EventBody& body) override { sink_.write(body); }
  void seal() { sink_.seal(); }

 private:
  std::string suffix_;
  BatchingSink sink_;
};

std::uint16_t key_at(int place) { return static_cast<std::uint16_t>(place % 32767 + 1); }

void observe_once(EventSink& sink, int label, int frame, bool is_wrong) {
  const AttributeValue value{sink.intern("x"), frame + (is_wrong ? 100.0 : 0.0)};
  const std::string text = std::to_string(label);
  sink.write(event::StateObserved{.actor = sink.intern("hero"), .attributes = {&value, 1}, .sync = text});
}

}  // namespace

Batches simulated_play(const std::string& match, int play, const game::Simulation& simulation) {
  Batches batches;
  std::deque<SuffixingSink> sinks;
  game::simulate(simulation, [&](std::string_view source) {
    return &sinks.emplace_back(match, source, "~" + std::to_string(play), batches);
  });
  for (SuffixingSink& sink : sinks) sink.seal();
  return batches;
}

Batches whole_source(const std::string& match, const std::string& source,
                     const std::function<void(EventSink&)>& write) {
  GrowingSource open(match, source);
  write(open.sink());
  return open.stop();
}

GrowingSource::GrowingSource(const std::string& match, const std::string& source)
    : sink_(match, source, [this](SealedBatch batch) { batches_.push_back(std::move(batch)); }, 2000) {
  sink_.write(event::SourceStarted{.role = source.starts_with("server") ? Role::server : Role::client});
}

Batches GrowingSource::take() {
  sink_.seal();
  return std::exchange(batches_, {});
}

Batches GrowingSource::stop() {
  sink_.write(event::SourceStopped{});
  return take();
}

void activate(EventSink& client, int count) {
  const Name hero = client.intern("hero");
  const Name dash = client.intern("dash");
  for (int place = 0; place < count; ++place) {
    const std::uint16_t key = key_at(place);
    const std::uint64_t handle = static_cast<std::uint64_t>(place) + 1;
    client.write(event::ActivationRequested{hero, dash, key});
    client.write(event::EffectApplied{handle, hero, dash, Origin::predicted, key});
    client.write(event::ActivationConfirmed{dash, key});
    client.write(event::KeyCaughtUp{key});
    client.write(event::EffectRemoved{handle, RemovalCause::rollback});
  }
}

void answer(EventSink& server, const std::string& client, int count, int refused) {
  const Name name = server.intern(client);
  const Name hero = server.intern("hero");
  const Name dash = server.intern("dash");
  for (int place = 0; place < count; ++place) {
    const std::uint16_t key = key_at(place);
    if (place == refused) {
      server.write(event::ActivationRefused{name, hero, dash, key});
      continue;
    }
    server.write(event::ActivationAccepted{name, hero, dash, key});
    server.write(event::EffectApplied{1, hero, dash, Origin::authority, key, false, name, true});
  }
}

void observe(EventSink& sink, int frames, int wrong) {
  for (int frame = 0; frame < frames; ++frame) observe_once(sink, frame % 32768, frame, frame == wrong);
}

void observe_from(EventSink& sink, int first, int end, int wrong) {
  for (int frame = first; frame < end; ++frame) observe_once(sink, frame, frame, frame == wrong);
}

Batches short_faulty_play(const std::string& match, int play) {
  const std::string alice = "alice~" + std::to_string(play);
  Batches batches = whole_source(match, alice, [](EventSink& sink) { activate(sink, 1); });
  batches.push_back(whole_source(match, "server~" + std::to_string(play), [&](EventSink& sink) {
                      answer(sink, alice, 1, 0);
                    }).front());
  return batches;
}

}  // namespace hindsight::test
