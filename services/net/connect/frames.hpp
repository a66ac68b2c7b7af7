#pragma once

#include <initializer_list>
#include <string_view>

namespace hindsight {

// Sends the frames as one message on a ZeroMQ socket, without waiting. Returns false, having sent nothing, if
// the socket cannot take a message now: its peer has gone, or its queue is full.
bool send_frames(void* socket, std::initializer_list<std::string_view> frames);

}  // namespace hindsight
