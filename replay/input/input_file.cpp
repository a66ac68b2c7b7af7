#include "replay/input/input_file.hpp"

#include <fcntl.h>

#include "replay/input/trace_file.hpp"
#include "schemas/error.hpp"

namespace hindsight::replay {

void stage_file(const std::string& path, Staging& staging, const InputOptions& options) {
  TextReader text(path == "-" ? File::standard_input() : File(path, O_RDONLY));
  staging.begin_file(text.name());
  const std::string_view start = text.window();
  for (const std::string_view magic : {"\x1F\x8B", "PK\x03\x04", "\x28\xB5\x2F\xFD"}) {
    if (start.starts_with(magic)) throw Error("{} is compressed: unpack it, or pipe it in as -", text.name());
  }
  if (!looks_like_trace(start)) throw Error("{} is not a trace", text.name());
  stage_trace(text, staging, options);
}

}  // namespace hindsight::replay
