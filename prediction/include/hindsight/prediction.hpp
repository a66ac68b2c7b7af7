#pragma once

// The prediction runtime. It has no I/O, threads, globals or clock: the game passes in time and packets, and
// takes out packets and events.

#include <hindsight/prediction/client.hpp>  // IWYU pragma: export
#include <hindsight/prediction/server.hpp>  // IWYU pragma: export
