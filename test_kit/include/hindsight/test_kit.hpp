#pragma once

// The test kit: matches over a seeded network, checked in the same process. See docs/testing.md.
// A mistake in a call, such as a rule that does not exist, throws std::runtime_error.

#include <hindsight/test_kit/checks.hpp>
#include <hindsight/test_kit/match.hpp>
#include <hindsight/test_kit/network.hpp>
#include <hindsight/test_kit/random.hpp>
#include <hindsight/test_kit/report.hpp>
#include <hindsight/test_kit/verifier.hpp>
