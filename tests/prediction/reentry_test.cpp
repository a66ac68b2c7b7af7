// Every callback does random things to the runtime that is calling it. Whatever they do, replay must find no
// error in the recording, and the sanitizers none in the run.

#include <algorithm>
#include <random>

#include "replay/verify/match_verifier.hpp"
#include "tests/prediction/duel.hpp"

namespace hindsight::prediction {
namespace {

class Mayhem {
 public:
  explicit Mayhem(unsigned seed) : random_(seed) {
    define_rules();
    const Hooks hooks{.on_cue = [this](const PlayedCue&) { meddle(); },
                      .cursor = [](ActorId) { return Hit{}; },
                      .on_verdict = [this](const Verdict&) { meddle(); },
                      .on_command = [this](ClientId, std::string_view) { meddle(); },
                      .on_attribute = [this](ActorId, AttributeId, double, double) { meddle(); },
                      .on_tag = [this](ActorId, TagId, bool) { meddle(); },
                      .on_activity = [this](ActorId, const Activity&, bool) { meddle(); },
                      .on_skipped = [this](const Skipped&) { meddle(); },
                      .before_execute = [this](Execution&) { meddle(); },
                      .after_execute = [this](const Execution&) { meddle(); },
                      .can_see = [this](ClientId, ActorId) { return meddle(), pick(20) != 0; }};
    server_source_.write(event::SourceStarted{.role = Role::server, .profile = Profile::strict});
    client_source_.write(event::SourceStarted{.role = Role::client, .profile = Profile::strict});
    server_.emplace(rules_, Settings{.sink = &server_source_, .hooks = hooks, .wait_timeout = 0.3});
    client_.emplace(rules_, "alice", Settings{.sink = &client_source_, .hooks = hooks});
    alice_ = server_->connect("alice");
    ogre_ = server_->spawn("ogre");
  }

  void run_frame(double now) {
    on_server_ = true;
    server_->tick(now);
    mend();
    act([this] { meddle(); });
    if (pick(2) == 0) {
      for (const Packet& packet : take(up_)) act([&] { server_->receive(alice_, packet); });
    }
    act([this] { server_->take_packets(alice_, packets_); });
    observe(*server_);
    for (const Packet& packet : packets_) (is_reliable(packet) ? down_ : state_).push_back(packet);

    on_server_ = false;
    act([&] { client_->tick(now); });
    for (std::vector<Packet>* channel : {&down_, &state_}) {
      if (pick(2) == 0) continue;
      for (const Packet& packet : take(*channel)) act([&] { client_->receive(packet); });
    }
    observe(*client_);
    act([this] { client_->activate(hero_, any(abilities_)); });
    client_->take_packets(packets_);
    up_.insert(up_.end(), packets_.begin(), packets_.end());
  }

  std::vector<std::string> errors() {
    std::vector<std::string> errors;
    replay::MatchVerifier verifier("mayhem", {}, [&](const replay::Finding& finding) {
      if (finding.severity != replay::Severity::error) return;
      errors.push_back(finding.source + " #" + std::to_string(finding.seq) + ": " + finding.message);
    });
    for (const auto& [name, source] :
         {std::pair("server", &server_source_), std::pair("alice", &client_source_)}) {
      source->write(event::SourceStopped{});
      for (const Event& event : source->events()) verifier.feed(names_.intern(name), event);
    }
    verifier.finish();
    return errors;
  }

  std::size_t client_events() const { return client_source_.events().size(); }

 private:
  class Meddler final : public Instance {
   public:
    explicit Meddler(Mayhem& mayhem) : mayhem_(mayhem) {}
    void run(Activation self) override { mayhem_.step(self), ++calls_; }
    void on_end(Activation self, bool /*cancelled*/) override { mayhem_.step(self), ++calls_; }

   private:
    Mayhem& mayhem_;
    int calls_ = 0;  // Touched last, so that destruction inside a call would show.
  };

  void define_rules() {
    const AttributeId mana = rules_.attribute({.name = "mana", .initial = 100});
    effects_ = {
        rules_.effect({.name = "instant", .modifiers = {{mana, Op::add, 1}}, .cues = {rules_.cue("bang")}}),
        rules_.effect({.name = "timed", .duration = 0.1, .cues = {rules_.cue("hum")}}),
        rules_.effect({.name = "stack",
                       .duration = 0.15,
                       .modifiers = {{mana, Op::add, 2}},
                       .tags = {tag_},
                       .cues = {rules_.cue("buzz")},
                       .stacking = {2, true}}),
        rules_.effect({.name = "bound",
                       .duration = 0.3,
                       .tags = {tag_},
                       .cues = {rules_.cue("hum")},
                       .ends_with_ability = true}),
        rules_.effect({.name = "drip", .duration = 0.1, .period = 0.04, .modifiers = {{mana, Op::add, 1}}})};
    actions_ = {rules_.action({"kept", UndoOn::reject, 0.5}), rules_.action({"stand_in", UndoOn::resolve})};
    // Predicted abilities have the most to go wrong, so there are more of them.
    for (const int policy : {0, 0, 0, 1, 2, 3}) {
      for (const int instancing : {0, 1, 2}) {
        abilities_.push_back(
            rules_.ability({.name = "ability" + std::to_string(abilities_.size()),
                            .policy = static_cast<NetPolicy>(policy),
                            .instancing = static_cast<Instancing>(instancing),
                            .can_activate = [this](const Peer&, ActorId) { return pick(5) != 0; },
                            .run = [this](Activation self) { step(self), self.end(); },
                            .make = [this] { return std::make_unique<Meddler>(*this); },
                            .tags = one_in(3),
                            .cancels = one_in(6),
                            .triggered_by = one_in(8)}));
      }
    }
  }

  std::size_t pick(std::size_t count) { return random_() % count; }
  std::vector<TagId> one_in(std::size_t count) { return std::vector<TagId>(pick(count) == 0 ? 1 : 0, tag_); }
  ActorId anyone() { return pick(4) == 0 ? ogre_ : hero_; }
  template <class Item>
  Item any(const std::vector<Item>& items) {
    return items[pick(items.size())];
  }
  static std::vector<Packet> take(std::vector<Packet>& channel) { return std::exchange(channel, {}); }

  // Callbacks cause more callbacks, so each call from outside has a budget.
  void act(const std::function<void()>& call) {
    budget_ = 12;
    call();
  }

  // Has replay check the state that it rebuilds against the runtime's.
  static void observe(Peer& peer) {
    for (const ActorId actor : peer.actors())
      peer.observe(actor, std::vector<Reading>{{AttributeId{1}, peer.value(actor, AttributeId{1})}});
  }

  // Puts back what meddling took away.
  void mend() {
    if (std::exchange(cut_off_, false)) {
      server_->disconnect(alice_);
      up_ = down_ = state_ = {};
      on_server_ = false;
      client_->disconnect();
      client_->reconnect();
      on_server_ = true;
      server_->connect("alice");
    }
    if (server_->name(hero_).empty()) hero_ = server_->spawn("hero" + std::to_string(++heroes_), alice_);
    for (const AbilityId ability : abilities_) server_->grant(hero_, ability);
  }

  void step(Activation self) {
    const Step next = [this](Activation later) { step(later); };
    const Listener heard = [this](Activation later, const SlotValue&) { step(later); };
    for (int i = 0; i < 3 && budget_-- > 0; ++i) {
      const std::vector<std::function<void()>> deeds{
          [&] { self.apply(any(effects_), anyone()); },
          [&] { self.apply(effects_[2]); },
          [&] {
            pick(2) == 0 ? self.peer().dispel(anyone(), tag_) : self.peer().dispel(hero_, any(effects_), 1);
          },
          [&] { self.send_event(hero_, {.tag = tag_}); },
          [&] { self.wait_event(tag_, [this](Activation later, const GameEvent&) { step(later); }); },
          [&] { self.predict(any(actions_), [this] { meddle(); }); },
          [&] { self.chain(any(abilities_)); },
          [&] { self.wait_delay(0.05, next); },
          [&] { self.sync(next); },
          [&] { self.target_under_cursor(heard); },
          [&] { self.wait_input_release(heard); },
          [&] { pick(2) == 0 ? self.end() : self.reset(Listeners::drop); },
          [&] { meddle(); }};
      any(deeds)();
    }
  }

  void meddle() {
    if (budget_-- <= 0) return;
    Peer& peer = on_server_ ? static_cast<Peer&>(*server_) : *client_;
    const std::size_t roll = pick(400);
    if (roll < 100) {
      peer.activate(hero_, any(abilities_));
    } else if (roll < 200) {
      peer.cancel(hero_, any(abilities_));
    } else if (roll < 280) {
      peer.signal(hero_, any(abilities_), Slot::input_released);
    } else if (roll < 340) {
      peer.apply(any(effects_), hero_);
    } else if (roll == 399) {
      cut_off_ = true;
      on_server_ ? server_->disconnect(alice_) : client_->disconnect();
    } else if (on_server_) {
      roll == 398 ? server_->despawn(hero_) : static_cast<void>(server_->revoke(hero_, any(abilities_)));
    } else {
      const Batch batch(*client_);
      const Window window = client_->open_window("command");
      client_->on_rejected(window.key(), [this] { meddle(); });
      meddle();
    }
  }

  std::mt19937 random_;
  Rulebook rules_;
  TagId tag_ = rules_.tag("tag");
  std::vector<EffectId> effects_;
  std::vector<ActionId> actions_;
  std::vector<AbilityId> abilities_;
  Names names_;
  MemorySource server_source_{names_};
  MemorySource client_source_{names_};
  std::optional<Server> server_;
  std::optional<Client> client_;
  ClientId alice_{};
  ActorId hero_{};
  ActorId ogre_{};
  int heroes_ = 0;
  std::vector<Packet> packets_, up_, down_, state_;
  bool on_server_ = true;
  bool cut_off_ = false;
  int budget_ = 0;
};

TEST(Reentry, CallbacksThatDoAnythingBreakNoRule) {
  for (unsigned seed = 1; seed <= 100; ++seed) {
    Mayhem mayhem(seed);
    for (int frame = 1; frame <= 200; ++frame) mayhem.run_frame(frame / 60.0);
    ASSERT_THAT(mayhem.errors(), IsEmpty()) << "seed " << seed;
    ASSERT_GT(mayhem.client_events(), 1000U);
  }
}

}  // namespace
}  // namespace hindsight::prediction
