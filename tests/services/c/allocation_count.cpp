#include "tests/services/c/allocation_count.hpp"

#include <cstdlib>
#include <new>

namespace hindsight::test {
namespace {

std::size_t& allocations() {
  thread_local std::size_t count = 0;
  return count;
}

}  // namespace

std::size_t allocations_so_far() { return allocations(); }

}  // namespace hindsight::test

#ifdef HINDSIGHT_SANITIZED

// A sanitizer has an operator new of its own, which calls this.
extern "C" void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t /*size*/) {
  ++hindsight::test::allocations();
}

#else

// None is inlined, or the compiler would take the calls of free() for mismatches.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++hindsight::test::allocations();
  return std::malloc(size);
}

[[gnu::noinline]] void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

#endif
