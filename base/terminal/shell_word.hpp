#pragma once

#include <string>
#include <string_view>

namespace hindsight {

// `text` as one word of a command that people may paste into a shell. It is safe to print: what printable()
// would spell out goes in $'…', which bash, zsh and ksh read.
std::string shell_word(std::string_view text);

}  // namespace hindsight
