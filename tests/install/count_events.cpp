// count_events ENDPOINT MATCH

#include <iostream>

#include <hindsight/subscriber.hpp>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  hindsight::Subscriber subscriber({.endpoint = argv[1], .follow = false, .matches = {argv[2]}});
  std::size_t count = 0;
  while (const hindsight::Message* message = subscriber.next(std::chrono::minutes(1)))
    count += message->events.size();
  std::cout << count << '\n';
}
