// fuzzer CORPUS [LIBFUZZER_FLAG...], where the corpus directory is named for a target. The target's seeds go
// into it.

#include <cstdint>
#include <filesystem>
#include <iostream>

#include "tests/fuzz/targets.hpp"
#include "tests/support/fixtures.hpp"

namespace {

const hindsight::fuzz::Target* chosen_target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::filesystem::path corpus = *argc > 1 ? (*argv)[1] : "";
  for (const hindsight::fuzz::Target& target : hindsight::fuzz::all_targets()) {
    if (target.name == corpus.filename()) chosen_target = &target;
  }
  if (chosen_target == nullptr) {
    std::cerr << "the corpus directory must be named for a target:\n";
    for (const hindsight::fuzz::Target& target : hindsight::fuzz::all_targets())
      std::cerr << target.name << '\n';
    std::_Exit(2);
  }
  std::filesystem::create_directories(corpus);
  int number = 0;
  for (const std::string& seed : chosen_target->seeds())
    hindsight::test::write_file(corpus / ("seed-" + std::to_string(++number)), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
