add_subdirectory(input)

# Rebuilding state, judging it, and explaining it.
hindsight_library(replay
  SOURCES
    model/activations.cpp model/actors.cpp model/key_table.cpp model/source_model.cpp
    model/source_model_activations.cpp model/source_model_effects.cpp model/source_model_keys.cpp
    verify/check.cpp verify/describe.cpp verify/finding.cpp verify/match_verifier.cpp verify/narrate.cpp
    verify/roster.cpp verify/source_walk.cpp verify/verify.cpp verify/verify_report.cpp verify/wording.cpp
    debug/attempts.cpp debug/clock_alignment.cpp debug/key_list.cpp debug/key_story.cpp debug/snapshot.cpp debug/snapshot_store.cpp
    debug/source_choice.cpp debug/source_state.cpp debug/state_difference.cpp debug/statistics.cpp
    debug/match_index.cpp debug/timeline.cpp
    shrink/pieces.cpp shrink/referee.cpp shrink/shrink.cpp
    export/csv.cpp export/export_run.cpp export/perfetto.cpp export/perfetto_writer.cpp
    print/info_output.cpp print/rule_pages.cpp print/state_output.cpp print/story_output.cpp
    print/text_table.cpp print/verify_json.cpp print/verify_junit.cpp print/verify_text.cpp
  PUBLIC hindsight::formats Threads::Threads)
hindsight_inline_freely(replay)
