#include "schemas/trace/trace_parser.hpp"

#include <algorithm>
#include <limits>

#include "base/error/error.hpp"
#include "base/terminal/printable.hpp"
#include "base/text/keyword.hpp"
#include "schemas/events/event_check.hpp"
#include "schemas/trace/trace_fields.hpp"

namespace hindsight {
namespace {

static_assert(TraceParser::kPadding >= simdjson::SIMDJSON_PADDING);

// The fields that every event has.
enum class Common : std::uint8_t { match, source, seq, frame, time, type, other };

Common common_field(std::string_view keyword) {
  if (keyword == "match") return Common::match;
  if (keyword == "source") return Common::source;
  if (keyword == "seq") return Common::seq;
  if (keyword == "frame") return Common::frame;
  if (keyword == "time") return Common::time;
  return keyword == "type" ? Common::type : Common::other;
}

struct FieldName {
  std::string_view text;
  Common common;
};

// A name in plain lower case needs neither unescaping nor folding.
FieldName name_of(simdjson::ondemand::field& field) {
  const char* const start = field.key().raw();
  const char* end = start;
  while (*end >= '_') ++end;
  const bool plain = *end == '"';
  const std::string_view text =
      plain ? std::string_view(start, end) : std::string_view(field.unescaped_key());
  return {text, plain ? common_field(text) : common_field(as_keyword(text))};
}

std::string describe_syntax_error(simdjson::error_code code) {
  switch (code) {
    case simdjson::UTF8_ERROR:
      return "it is not UTF-8; save the file as UTF-8, or as UTF-16 with a byte-order mark";
    case simdjson::UNCLOSED_STRING:
      return "it is not valid JSON: a string is not closed";
    case simdjson::UNESCAPED_CHARS:
      return "it is not valid JSON: a string holds a raw control character";
    case simdjson::STRING_ERROR:
      return "it is not valid JSON: a string holds a bad escape";
    default:
      return "it is not valid JSON: look for a missing or stray comma, colon, quote or brace";
  }
}

}  // namespace

class TraceParser::Reader {
 public:
  explicit Reader(Names& names) : names_(&names), fields_(names) {}

  TraceLine& parse(std::string_view text) {
    if (!trimmed(text).starts_with('{')) throw Error("it is not a JSON object: {}", in_quotes(text));
    try {
      simdjson::ondemand::document document =
          parser_.iterate(text.data(), text.size(), text.size() + kPadding);
      typed_ = false;
      // An event's own fields can be read only once its type is known, which takes a second pass if it comes
      // late.
      if (!read_object(document) && typed_) {
        document.rewind();
        read_object(document);
      }
      if (document.current_location().error() == simdjson::SUCCESS)
        throw Error("more follows the event's closing brace");
    } catch (const simdjson::simdjson_error& error) {
      throw Error(describe_syntax_error(error.error()));
    }
    if (!typed_) throw Error("field \"type\" is missing");
    if (line_.source.empty()) throw Error("field \"source\" is missing");
    if (line_.match.empty()) line_.match = "default";
    TraceFieldReader::finish(target_);
    line_.event.extra = fields_.extra();
    if (const EventCheck check(line_.event); !check.passed()) throw Error(check.problem());
    return line_;
  }

 private:
  // Returns false if a field came before the type, and so had to be passed over.
  bool read_object(simdjson::ondemand::document& document) {
    line_.match = line_.source = {};
    line_.seq = line_.frame = std::nullopt;
    line_.time = std::nullopt;
    fields_.reset();
    common_seen_ = 0;
    bool complete = true;
    for (auto&& next : document.get_object()) {
      // Copying the field out, as a plain loop does, stalls the processor.
      if (next.error() != simdjson::SUCCESS) throw simdjson::simdjson_error(next.error());
      simdjson::ondemand::field& field = next.value_unsafe();
      const FieldName name = name_of(field);
      if (name.common != Common::other) {
        read_common(name, field.value());
      } else if (typed_ && complete) {
        fields_.read(target_, name.text, field.value());
      } else {
        complete = false;
      }
    }
    return complete;
  }

  void read_common(FieldName name, trace_values::Value& value) try {
    if (trace_values::is_null(value)) return;
    const unsigned bit = 1U << static_cast<unsigned>(name.common);
    if ((common_seen_ & bit) != 0) throw Error("is given twice");
    common_seen_ |= bit;
    if (name.common == Common::match) line_.match = trace_values::name(value);
    if (name.common == Common::source) line_.source = trace_values::name(value);
    if (name.common == Common::seq) line_.seq = trace_values::integer(value, limits::kMaxSeq);
    if (name.common == Common::seq && line_.seq == 0) throw Error("counts from 1, not from 0");
    if (name.common == Common::frame)
      line_.frame = trace_values::integer(value, std::numeric_limits<std::uint64_t>::max());
    if (name.common == Common::time) line_.time = trace_values::number(value);
    if (name.common == Common::type && !typed_) read_type(trace_values::name(value));
  } catch (const Error& error) {
    throw Error("field {} {}", in_quotes(name.text), error.what());
  } catch (const simdjson::simdjson_error& error) {
    trace_values::refuse_syntax(name.text, error);
  }

  void read_type(std::string_view name) {
    std::optional<std::size_t> type = find_event_type(name);
    if (!type) type = find_event_type(as_keyword(name));
    if (!type && trimmed(name).empty()) throw Error("is empty");
    line_.event.body = type ? blank_event(*type) : event::Unknown{names_->intern(name)};
    target_ = TraceFieldReader::target_of(line_.event.body);
    typed_ = true;
  }

  Names* names_;
  simdjson::ondemand::parser parser_;
  TraceFieldReader fields_;
  TraceFieldReader::Target target_;
  TraceLine line_;
  bool typed_ = false;
  unsigned common_seen_ = 0;
};

TraceParser::TraceParser(Names& names) : reader_(std::make_unique<Reader>(names)) {}
TraceParser::~TraceParser() = default;

TraceLine& TraceParser::parse(std::string_view padded_line) { return reader_->parse(padded_line); }

}  // namespace hindsight
