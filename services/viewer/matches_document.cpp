#include "services/viewer/documents.hpp"

namespace hindsight::viewer {

void write_verdict(JsonWriter& out, const Checked& checked) {
  if (!checked.problem.empty()) {
    out.field("verdict", "unreadable").field("problem", checked.problem);
    return;
  }
  out.field("verdict", to_string(checked.summary.verdict()));
  out.field("errors", checked.summary.errors).field("warnings", checked.summary.warnings);
}

std::string matches_document(const Catalog::Listing& listing, std::string_view instance) {
  std::string text;
  JsonWriter out(text);
  out.begin_object()
      .field("instance", instance)
      .field("problem", listing.problem)
      .key("matches")
      .begin_array();
  for (const auto& match : listing.matches) {
    out.begin_object().field("name", match->name()).field("edition", match->edition());
    if (const auto checked = match->last_checked()) write_verdict(out, *checked);
    out.end_object();
  }
  out.end_array().end_object();
  return text;
}

}  // namespace hindsight::viewer
