// Runs the code of docs/runtime.md, which the build copies out of the page block by block.

#undef NDEBUG  // The page's assertions are the test.

#include <algorithm>
#include <cassert>
#include <string>
#include <vector>

#include <hindsight/prediction.hpp>
#include <hindsight/publisher.hpp>
#include <hindsight/test_kit.hpp>

int main() {
#include "docs/runtime_guide.inc"
}
