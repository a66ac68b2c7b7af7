#pragma once

#include <cstdint>
#include <string_view>

// Standard error, where progress, warnings and errors go. Any thread may call these.
namespace hindsight::cli {

// Whether that file descriptor is a terminal, and NO_COLOR is not set.
bool wants_colour(int descriptor);

// Each prints one line, with users' text made printable.
void print_error(std::string_view message);
void print_warning(std::string_view message);
void print_note(std::string_view message);

bool shows_progress();
// Draws a bar once work has lasted half a second. A total of 0 is unknown.
void show_progress(std::string_view what, std::uint64_t done, std::uint64_t total);
void clear_progress();

}  // namespace hindsight::cli
