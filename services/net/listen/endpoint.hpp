#pragma once

#include <string>
#include <string_view>

// ZeroMQ endpoints that a process is to listen on.
namespace hindsight {

// Whether only this machine can reach it.
bool is_loopback(std::string_view endpoint);

// What to give to zmq_bind(). Throws where that would succeed and do the wrong thing.
std::string bindable(const std::string& endpoint);

}  // namespace hindsight
