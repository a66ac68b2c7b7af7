#include "services/cli/io/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "base/terminal/printable.hpp"

namespace hindsight::cli {
namespace {

struct ProgressBar {
  std::mutex mutex;
  std::chrono::steady_clock::time_point next_draw =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  bool drawn = false;
};

ProgressBar& progress_bar() {
  static ProgressBar bar;
  return bar;
}

bool is_capable_terminal(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return ::isatty(descriptor) == 1 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void print_labelled(std::string_view label, int colour, std::string_view message) {
  clear_progress();
  const std::string prefix =
      wants_colour(STDERR_FILENO) ? fmt::format("\x1B[1;{}m{}\x1B[0m", colour, label) : std::string(label);
  std::fputs(fmt::format("{}: {}\n", prefix, printable(message)).c_str(), stderr);
}

}  // namespace

bool wants_colour(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  return is_capable_terminal(descriptor) && (no_colour == nullptr || *no_colour == '\0');
}

void print_error(std::string_view message) { print_labelled("error", 31, message); }
void print_warning(std::string_view message) { print_labelled("warning", 33, message); }
void print_note(std::string_view message) { print_labelled("note", 36, message); }

bool shows_progress() { return is_capable_terminal(STDERR_FILENO); }

void show_progress(std::string_view what, std::uint64_t done, std::uint64_t total) {
  ProgressBar& bar = progress_bar();
  const std::unique_lock lock(bar.mutex, std::try_to_lock);
  const auto now = std::chrono::steady_clock::now();
  if (!lock || now < bar.next_draw) return;
  bar.next_draw = now + std::chrono::milliseconds(100);
  if (!shows_progress()) return;
  constexpr int kWidth = 30;
  const double share = total == 0 ? 0 : std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
  const std::string filled(static_cast<std::size_t>(share * kWidth), '=');
  const std::string text = total == 0
                               ? fmt::format("{} {}", what, done)
                               : fmt::format("{} [{:<{}}] {:3.0f}%", what, filled, kWidth, 100 * share);
  std::fputs(("\r" + text + "\x1B[K").c_str(), stderr);
  bar.drawn = true;
}

void clear_progress() {
  ProgressBar& bar = progress_bar();
  const std::scoped_lock lock(bar.mutex);
  if (bar.drawn) std::fputs("\r\x1B[K", stderr);
  bar.drawn = false;
}

}  // namespace hindsight::cli
