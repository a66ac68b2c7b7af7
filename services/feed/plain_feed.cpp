#include "services/feed/plain_feed.hpp"

#include <fmt/format.h>
#include <zmq.hpp>

#include <algorithm>

#include "schemas/batch_tools/batch_reader.hpp"
#include "schemas/trace/trace_writer.hpp"
#include "services/feed/batch_message.hpp"
#include "services/net/connect/frames.hpp"

namespace hindsight::feed {
namespace {

constexpr std::string_view kJson = "json/";
constexpr int kQueuedMessagesPerPeer = 1000;
constexpr std::int64_t kMostPrefixBytes = 8192;

// Ending each part with a slash that no name can hold keeps m1 from matching m10.
std::string topic_part(std::string_view name) {
  std::string part;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    if (letter == '/' || letter == '%' || byte < ' ' || byte == 0x7F) {
      part += fmt::format("%{:02X}", byte);
    } else {
      part += letter;
    }
  }
  return part + '/';
}

void write_batch(JsonWriter& out, std::string_view batch) {
  Names names;
  BatchReader reader(names);
  const BatchHeader& header = reader.open(batch);
  out.field("first_seq", header.first_seq).field("last_seq", header.last_seq);
  out.field("previous_seq", header.previous_seq).key("events").begin_array();
  std::string line;
  while (const Event* event = reader.next()) {
    line.clear();
    append_trace_line(line, header.match, header.source, *event);
    line.pop_back();
    out.raw(line);
  }
  out.end_array();
}

std::string message_json(const WireMessage& framed) {
  const Message& message = framed.message;
  constexpr std::array kKinds{"events", "finding", "let_go", "pruned"};
  std::string json;
  JsonWriter out(json);
  out.begin_object().field("kind", kKinds.at(static_cast<std::size_t>(message.kind)));
  out.field("position", message.position).field("match", message.match).field("source", message.source);
  switch (message.kind) {
    case Message::Kind::events:
      write_batch(out, framed.batch);
      break;
    case Message::Kind::finding:
      out.field("number", framed.number).key("finding").raw(message.finding.json);
      break;
    case Message::Kind::let_go:
      out.field("number", framed.number).field("last_seq", message.last_seq);
      if (!message.reason.empty()) out.field("reason", message.reason);
      break;
    case Message::Kind::pruned:
      out.field("first_seq", message.first_seq).field("last_seq", message.last_seq);
      break;
  }
  out.end_object();
  return json;
}

}  // namespace

PlainFeed::PlainFeed(const net::AccessControl& access, std::string endpoint)
    : access_(&access), endpoint_(std::move(endpoint)) {
  endpoint_ = listen();
}

PlainFeed::~PlainFeed() = default;

std::string PlainFeed::listen() {
  revocations_ = access_->revocations();
  auto socket = std::make_unique<zmq::socket_t>(access_->context(), zmq::socket_type::xpub);
  socket->set(zmq::sockopt::sndhwm, kQueuedMessagesPerPeer);
  socket->set(zmq::sockopt::maxmsgsize, kMostPrefixBytes);
  // So that every newcomer is heard of, and greeted with a heartbeat.
  socket->set(zmq::sockopt::xpub_verbose, true);
  auto cap = std::make_unique<net::ConnectionCap>(access_->context(), *socket, access_->metrics());
  std::string endpoint = access_->listen(*socket, endpoint_, net::Audience::readers_of_all);
  socket_ = std::move(socket);
  cap_ = std::move(cap);
  return endpoint;
}

bool PlainFeed::work(storage::History& history, FeedStore& store) {
  constexpr int kMessagesPerTurn = 256;
  if (socket_ && revocations_ != access_->revocations()) {
    // Subscribers that are still allowed reconnect by themselves. The port is freed in the background.
    cap_.reset();
    socket_.reset();
    prefixes_.clear();
    listen_at_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  }
  if (!socket_ && std::chrono::steady_clock::now() < listen_at_) return false;
  if (!socket_) listen();
  const std::uint64_t announced = store.count();
  const Cursor end{history.size(), announced};
  read_subscriptions();
  if (!cursor_ || prefixes_.empty()) cursor_ = end;
  const storage::History::Wanted all = [](std::string_view, std::string_view) { return true; };
  for (int sent = 0; sent < kMessagesPerTurn && *cursor_ != end; ++sent) {
    if (cursor_->number < end.number) {
      const std::string stored = store.message(cursor_->number);
      const WireMessage finding = decode_message(stored);
      if (finding.message.position < cursor_->position || cursor_->position == end.position) {
        ++cursor_->number;
        finding.message.kind == Message::Kind::pruned ? send_heartbeat() : publish(finding);
        continue;
      }
    }
    // The record of a pruning has no topic, so a heartbeat accounts for its position.
    if (const auto record = history.at(storage::Position{cursor_->position++}, all)) {
      publish(wire_message(*record));
    } else {
      send_heartbeat();
    }
  }
  if (std::chrono::steady_clock::now() >= heartbeat_at_) send_heartbeat();
  return *cursor_ != end;
}

void PlainFeed::read_subscriptions() {
  zmq::message_t change;
  while (zmq_msg_recv(change.handle(), socket_->handle(), ZMQ_DONTWAIT) > 0) {
    const std::string_view text = change.to_string_view();
    if (text.front() == 0) prefixes_.erase(std::string(text.substr(1)));
    if (text.front() != 1) continue;
    prefixes_.emplace(text.substr(1));
    heartbeat_at_ = {};
  }
}

// JSON costs far more to make, so it must be asked for by name: the empty prefix does not.
bool PlainFeed::is_wanted(std::string_view topic) const {
  for (std::size_t size = topic.starts_with(kJson) ? 1 : 0; size <= topic.size(); ++size) {
    if (prefixes_.contains(topic.substr(0, size))) return true;
  }
  return false;
}

void PlainFeed::publish(const WireMessage& framed) {
  const Message& message = framed.message;
  const bool is_batch = message.kind == Message::Kind::events || message.kind == Message::Kind::pruned;
  std::string topic =
      (is_batch ? "events/" : "findings/") + topic_part(message.match) + topic_part(message.source);
  if (is_wanted(topic)) send(topic, encode(framed));
  if (is_wanted(topic.insert(0, kJson))) send(topic, message_json(framed));
}

void PlainFeed::send_heartbeat() {
  heartbeat_at_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  send("heartbeat/", encode_heartbeat(*cursor_));
  if (!is_wanted("json/heartbeat/")) return;
  const std::string newest = cursor_->position == 0 ? "null" : std::to_string(cursor_->position - 1);
  send("json/heartbeat/",
       fmt::format(R"({{"kind":"heartbeat","position":{},"end":{{"position":{},"number":{}}}}})", newest,
                   cursor_->position, cursor_->number));
}

void PlainFeed::send(std::string_view topic, std::string_view body) {
  send_frames(socket_->handle(), {topic, body});
}

}  // namespace hindsight::feed
