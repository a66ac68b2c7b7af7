#include "replay/input/input_file.hpp"

#include "base/error/error.hpp"
#include "replay/input/files/trace_file.hpp"
#include "replay/input/unreal/unreal_log.hpp"
#include "schemas/batch/batch_file.hpp"
#include "schemas/batch_tools/batch_reader.hpp"
#include "schemas/events/limits.hpp"

namespace hindsight::replay {
namespace {

void stage_batch_file(TextReader& file, Staging& staging, const InputOptions& options) {
  const auto has_bytes = [&file](std::size_t count) {
    while (file.window().size() < count && file.read_more()) {
    }
    return file.window().size() >= count;
  };
  BatchReader reader(staging.names());
  for (std::uint64_t number = 1; has_bytes(1); ++number) {
    try {
      const std::optional<std::size_t> size =
          has_bytes(batch_file::kHeaderBytes) ? batch_file::batch_size(file.window()) : 0;
      if (!size || *size > limits::kMaxBatchBytes) throw Error("its header is damaged");
      if (!has_bytes(batch_file::kHeaderBytes + *size)) {
        if (number == 1) throw Error("it was cut off");
        return options.warn(
            fmt::format("{}: batch {}, the last, was cut off, and is left out", file.name(), number));
      }
      const BatchHeader& header = reader.open(file.window().substr(batch_file::kHeaderBytes, *size));
      Staging::Source& source = staging.source(header.match, header.source);
      while (const Event* event = reader.next()) staging.add(source, *event, number);
      file.consume(batch_file::kHeaderBytes + *size);
    } catch (const Error& error) {
      throw Error("{}: batch {}: {}", file.name(), number, error.what());
    }
    if (options.progress) options.progress("reading", file.bytes_read(), file.file_size());
  }
}

}  // namespace

void stage_file(File file, Staging& staging, const InputOptions& options) {
  TextReader text(std::move(file));
  staging.begin_file(text.name());
  const std::string_view start = text.window();
  if (start.starts_with(batch_file::kMark)) return stage_batch_file(text, staging, options);
  for (const std::string_view magic : {"\x1F\x8B", "PK\x03\x04", "\x28\xB5\x2F\xFD"}) {
    if (start.starts_with(magic)) throw Error("{} is compressed: unpack it, or pipe it in as -", text.name());
  }
  if (looks_like_trace(start)) return stage_trace(text, staging, options);
  // A crash may leave NULs at the end of a log, but none is among its first lines.
  if (start.substr(0, 256).find('\0') != std::string_view::npos)
    throw Error("{} is a binary file, not a trace or an Unreal log", text.name());
  stage_unreal_log(text, staging, options);
}

}  // namespace hindsight::replay
