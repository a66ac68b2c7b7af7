#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include <hindsight/events.hpp>

namespace hindsight::replay {

using Events = std::vector<Event>;

// A place in one source, with the means to look around it and to change it.
class Site {
 public:
  Site(const Events& events, std::size_t place) : original_(&events), place_(place) {}

  template <class Body>
  const Body* is() const {
    return std::get_if<Body>(&(*original_)[place_].body);
  }

  // The nearest event of that type, going forwards or back, for which `fits` holds.
  template <class Body, class Fits>
  std::optional<std::size_t> find(int step, Fits fits) const {
    for (std::size_t at = place_ + step; at < original_->size(); at += step) {
      const auto* body = std::get_if<Body>(&(*original_)[at].body);
      if (body != nullptr && fits(*body)) return at;
    }
    return std::nullopt;
  }

  const Event& at(std::size_t place) const { return (*original_)[place]; }
  double seconds_left() const { return original_->back().time - at(place_).time; }
  Site neighbour(int step) const { return {*original_, std::min(place_ + step, original_->size() - 1)}; }

  // The mutant is made only when it is asked for.
  using Edit = std::function<void(Events&)>;

  Edit drop() const {
    return [place = place_](Events& events) { events.erase(events.begin() + std::ptrdiff_t(place)); };
  }
  Edit repeat() const {
    return [place = place_](Events& events) {
      events.insert(events.begin() + std::ptrdiff_t(place), Event(events[place]));
    };
  }
  Edit swap_with(std::size_t other) const {
    return [place = place_, other](Events& events) { std::swap(events[place].body, events[other].body); };
  }
  Edit swap_with_next() const { return swap_with(place_ + 1); }
  Edit become(EventBody body) const {
    return [place = place_, body](Events& events) { events[place].body = body; };
  }
  template <class Body, class Change>
  Edit alter(const Body& body, Change change) const {
    Body changed = body;
    change(changed);
    return become(changed);
  }

 private:
  const Events* original_;
  std::size_t place_;
};

}  // namespace hindsight::replay
