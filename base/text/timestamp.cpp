#include "base/text/timestamp.hpp"

#include <array>
#include <cstdio>

namespace hindsight {
namespace {

// Takes the parts of a timestamp from the front of its text, and remembers whether all fitted.
//
// No library does this, because the publisher checks every timestamp inside the game, where only the standard
// library may be used. std::chrono::parse can take over once the supported compilers have it; GCC 12 does
// not.
class TimestampScanner {
 public:
  explicit TimestampScanner(std::string_view text) : rest_(text) {}

  bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }
  bool matched_all() const { return fits_ && rest_.empty(); }

  bool skip(std::string_view any_of) {
    if (rest_.empty() || any_of.find(rest_[0]) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(std::string_view any_of) { fits_ = skip(any_of) && fits_; }

  int number(int digits, int most) {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits, rest_.remove_prefix(1)) value = 10 * value + (rest_[0] - '0');
    fits_ = fits_ && digits == 0 && value <= most;
    return value;
  }

  std::chrono::minutes hours_and_minutes() {
    const std::chrono::hours hours(number(2, 23));
    skip(":");
    return hours + std::chrono::minutes(number(2, 59));
  }

 private:
  std::string_view rest_;
  bool fits_ = true;
};

}  // namespace

WallTime wall_clock_now() { return std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now()); }

std::optional<WallTime> parse_timestamp(std::string_view text) {
  TimestampScanner scanner(text);
  const std::chrono::year year(scanner.number(4, 9999));
  scanner.expect("-");
  const std::chrono::month month(scanner.number(2, 12));
  scanner.expect("-");
  const std::chrono::year_month_day date = year / month / scanner.number(2, 31);
  if (!date.ok()) return std::nullopt;
  WallTime time = std::chrono::sys_days(date);
  if (scanner.skip("Tt ")) {
    time += scanner.hours_and_minutes();
    if (scanner.skip(":")) time += std::chrono::seconds(scanner.number(2, 60));
    if (scanner.skip(".")) {
      for (WallTime::duration unit(100'000); scanner.at_digit(); unit /= 10)
        time += unit * scanner.number(1, 9);
    }
    if (scanner.skip("+")) {
      time -= scanner.hours_and_minutes();
    } else if (scanner.skip("-")) {
      time += scanner.hours_and_minutes();
    } else {
      scanner.skip("Zz");
    }
  }
  return scanner.matched_all() ? std::optional(time) : std::nullopt;
}

std::string format_timestamp(WallTime time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const auto milliseconds =
      static_cast<int>(std::chrono::floor<std::chrono::milliseconds>(time - day).count());
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "%04d-%02u-%02uT%02d:%02d:%02d.%03dZ",
                static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                static_cast<unsigned>(date.day()), milliseconds / 3'600'000, milliseconds / 60'000 % 60,
                milliseconds / 1000 % 60, milliseconds % 1000);
  return text.data();
}

}  // namespace hindsight
