#include "tests/replay/support/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "replay/verify/match_verifier.hpp"
#include "schemas/events/event_fields.hpp"
#include "schemas/trace/trace_parser.hpp"
#include "schemas/trace/trace_writer.hpp"

namespace hindsight::replay {

namespace {

std::string trace_line(const std::string& source, const std::string& type,
                       std::map<std::string, std::string> fields) {
  const std::map<std::string_view, std::string> defaults = {
      {"actor", "hero"}, {"ability", "dash"}, {"client", "alice"}};
  for_each_field(blank_event(find_event_type(type).value()), [&](const Field& field, const auto&) {
    if (field.needed && defaults.contains(field.name)) fields.emplace(field.name, defaults.at(field.name));
  });
  std::string line = fmt::format(R"({{"source":"{}","type":"{}")", source, type);
  for (const auto& [name, value] : fields) {
    const bool is_json = value == "true" || value.find_first_of("-0123456789[{") == 0;
    line += fmt::format(",\"{0}\":{2}{1}{2}", name, value, is_json ? "" : "\"");
  }
  return line + "}\n";
}

std::string label_of(const Finding& finding) {
  return fmt::format(
      "{}{}{}", finding.rule->name, finding.key() != 0 ? fmt::format(" {}", finding.key()) : "",
      finding.severity == finding.rule->severity ? "" : fmt::format(" ({})", to_string(finding.severity)));
}

}  // namespace

Scene Scene::of(std::string_view script) {
  std::string trace;
  std::string source;
  std::vector<std::string> started;
  std::istringstream lines{std::string(script)};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string type;
    if (!(words >> type)) continue;
    std::map<std::string, std::string> fields;
    for (std::string word; words >> word;)
      fields[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    if (type.ends_with(':')) {
      source = type.substr(0, type.size() - 1);
      if (std::count(started.begin(), started.end(), source) != 0) continue;
      started.push_back(source);
      type = "source_started";
      fields.emplace("role", source.starts_with("server") ? "server" : "client");
    }
    trace += trace_line(source, type, fields);
  }
  return from_trace(trace);
}

Scene Scene::from_trace(std::string_view trace) {
  Scene scene;
  TraceParser parser(*scene.names);
  std::istringstream lines{std::string(trace)};
  for (std::string text; std::getline(lines, text);) {
    const std::size_t size = text.size();
    text.append(TraceParser::kPadding, ' ');
    const TraceLine& line = parser.parse(std::string_view(text).substr(0, size));
    std::vector<Event>& events = scene.sources[std::string(line.source)];
    const Event previous = events.empty() ? Event() : events.back();
    events.push_back(
        scene.store->keep({line.seq.value_or(previous.seq + 1), line.frame.value_or(previous.frame),
                           line.time.value_or(previous.time), line.event.body}));
  }
  return scene;
}

std::string Scene::trace() const {
  std::string text;
  for (const auto& [source, events] : sources) {
    for (const Event& event : events) append_trace_line(text, "default", source, event);
  }
  return text;
}

void renumber(std::vector<Event>& events) {
  for (std::size_t i = 0; i < events.size(); ++i) events[i].seq = i + 1;
}

std::vector<Finding> findings_of(const Scene& scene, const VerifyOptions& options) {
  std::vector<Finding> findings;
  MatchVerifier verifier("default", options,
                         [&](Finding finding) { findings.push_back(std::move(finding)); });
  for (const auto& [name, events] : scene.sources) {
    const MatchVerifier::Place source = verifier.add_source(scene.names->intern(name));
    for (const Event& event : events) verifier.feed(source, event);
  }
  verifier.finish();
  std::sort(findings.begin(), findings.end(), comes_before);
  return findings;
}

std::vector<std::string> fired(const Scene& scene, const VerifyOptions& options) {
  std::vector<std::string> labels;
  for (const Finding& finding : findings_of(scene, options)) labels.push_back(label_of(finding));
  return labels;
}

std::vector<std::string> fired(std::string_view script, const VerifyOptions& options) {
  return fired(Scene::of(script), options);
}

std::vector<std::string> errors_in(const Scene& scene) {
  std::vector<std::string> labels;
  for (const Finding& finding : findings_of(scene)) {
    if (finding.severity == Severity::error) labels.push_back(label_of(finding));
  }
  return labels;
}

std::string first_help(std::string_view script) { return findings_of(Scene::of(script)).at(0).help; }

std::vector<std::string> skipped_in(std::string_view script) {
  const Scene scene = Scene::of(script);
  MatchVerifier verifier("default", {}, [](const Finding&) {});
  for (const auto& [name, events] : scene.sources) {
    for (const Event& event : events) verifier.feed(scene.names->intern(name), event);
  }
  std::vector<std::string> lines;
  for (const SourceSummary& source : verifier.finish()) {
    for (const Skipped& skipped : source.skipped) {
      std::string& line = lines.emplace_back(fmt::format("{} {}:", source.name, skipped.reason));
      for (const RuleInfo* rule : skipped.rules) line.append(" ").append(rule->name);
    }
  }
  return lines;
}

std::string mana(std::string_view op, double value) {
  return fmt::format(R"( modifiers=[{{"attribute":"mana","op":"{}","value":{}}}] )", op, value);
}

std::string contents_of(const std::string& path_in_project) {
  std::ifstream file(HINDSIGHT_SOURCE_DIR "/" + path_in_project, std::ios::binary);
  file.exceptions(std::ios::failbit);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

}  // namespace hindsight::replay
