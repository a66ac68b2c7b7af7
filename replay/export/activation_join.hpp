#pragma once

#include "replay/export/activation_row.hpp"

namespace hindsight::replay {

// Hands over a row for each request of the match, which joins the client's record of it with the server's.
// Servers are read one after another, each with the clients that it answers, so rows come as they are
// resolved. Throws Error if a client goes past a limit of replay.
void for_each_activation(const Match& match, const RowSink& sink);

}  // namespace hindsight::replay
