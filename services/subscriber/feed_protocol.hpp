#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <hindsight/subscriber.hpp>

// The messages of feed.fbs, as values.
namespace hindsight::feed {

inline constexpr std::uint16_t kProtocolVersion = 1;

struct Cursor {
  std::uint64_t position = 0;
  std::uint64_t number = 0;

  friend bool operator==(Cursor, Cursor) = default;
};

enum class Verb : std::uint8_t { open, fetch, acknowledge };

struct FeedRequest {
  std::uint16_t version = kProtocolVersion;
  std::uint64_t id = 0;
  Verb verb{};
  std::string name{};
  std::optional<Cursor> cursor{};
  std::string log{};
  std::uint64_t token = 0;
  bool events = false;
  bool findings = false;
  std::vector<std::string> matches{};
  std::vector<std::string> sources{};
  bool follow = false;
  std::uint64_t until = 0;
  std::string mark{};
};

// A Message as it travels, with its events still in their batch. It is a view.
struct WireMessage {
  Message message{};
  std::uint64_t number = 0;
  std::string_view batch{};
  std::optional<Cursor> end{};
};

struct Page {
  std::uint64_t id = 0;
  std::string refusal{};
  bool passing = false;
  std::string log{};
  std::uint64_t token = 0;
  Cursor cursor{};
  std::uint64_t size = 0;
  bool finished = false;
  std::vector<WireMessage> messages{};  // Each has an `end`.
  std::string mark{};
};

// Whether a frame claims to be a FeedRequest, as opposed to a publisher's offer.
bool is_request(std::string_view frame);

// About how many bytes it adds to a page.
std::size_t encoded_size(const WireMessage& framed);

std::string encode(const FeedRequest& request);
std::string encode(const Page& page);
std::string encode(const WireMessage& framed);
std::string encode_heartbeat(Cursor end);

std::optional<FeedRequest> decode_request(std::string_view frame);
// These two point into `frame`, which is a string since that is aligned. The second throws if it is
// malformed.
std::optional<Page> decode_page(const std::string& frame);
WireMessage decode_message(const std::string& frame);

}  // namespace hindsight::feed
