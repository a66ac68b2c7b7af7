
# Rebuilding state, and judging it.
hindsight_library(replay
  SOURCES
    model/activations.cpp model/actors.cpp model/key_table.cpp model/source_model.cpp
    model/source_model_activations.cpp model/source_model_effects.cpp model/source_model_keys.cpp
    verify/check.cpp verify/describe.cpp verify/finding.cpp verify/match_verifier.cpp verify/roster.cpp
    verify/verify_report.cpp verify/wording.cpp
    debug/source_state.cpp debug/state_difference.cpp
    print/rule_pages.cpp print/state_output.cpp print/text_table.cpp print/verify_json.cpp
    print/verify_junit.cpp print/verify_text.cpp
  PUBLIC hindsight::formats)
