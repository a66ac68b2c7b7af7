# Rebuilding state, judging it, and showing a finding: all of replay that the test kit needs.
hindsight_library(judge
  SOURCES
    check/concerns.cpp check/finding.cpp check/reporter.cpp check/source_start.cpp check/source_stream.cpp
    keys/model/activations.cpp keys/model/actors.cpp keys/model/key_table.cpp keys/model/source_model.cpp
    keys/model/source_model_activations.cpp keys/model/source_model_effects.cpp keys/model/source_model_keys.cpp
    keys/model/source_model_absences.cpp keys/model/wording.cpp
    keys/model/source_model_endings.cpp keys/rules/check.cpp keys/rules/roster.cpp keys/key_model.cpp
    ticks/values/difference.cpp ticks/values/value.cpp ticks/model/track.cpp ticks/checked_track.cpp ticks/tick_model.cpp
    narrate/describe.cpp narrate/narrate.cpp narrate/source_walk.cpp
    verify/census.cpp verify/known_bugs.cpp verify/match_verifier.cpp verify/play_by_play.cpp
    verify/recording_rules.cpp verify/side_by_side.cpp verify/verify.cpp verify/verify_report.cpp
    shrink/pieces.cpp shrink/referee.cpp shrink/shrink.cpp
    print/verify_text.cpp
  PUBLIC hindsight::formats Threads::Threads
  PRIVATE simdjson::simdjson)
hindsight_inline_freely(judge)
hindsight_uses_exceptions(judge)
# GCC 12 reports this inside Boost, for a correct move of a small vector.
set(boost_warning "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-stringop-overread>")
target_compile_options(hindsight_judge PRIVATE ${boost_warning})

if(NOT HINDSIGHT_TOOLS)
  return()
endif()

# All else that is made of a match. This too needs no RocksDB.
hindsight_library(replay
  SOURCES
    match/source_choice.cpp
    state/brief_state.cpp state/snapshot.cpp state/snapshot_store.cpp state/source_state.cpp state/state_difference.cpp
    state/latest_ticks.cpp state/state_lookup.cpp
    ticks/progress/progress.cpp
    explain/clock_alignment.cpp explain/key_list.cpp explain/key_story.cpp explain/tick_story.cpp explain/tick_trips.cpp
    explain/timeline_list.cpp
    index/causal_order.cpp index/match_index.cpp
    summary/attempts.cpp summary/statistics.cpp summary/tick_counts.cpp
    export/activation_join.cpp export/activations.cpp export/client_requests.cpp export/csv.cpp export/csv_cell.cpp
    export/event_filter.cpp export/export_run.cpp export/perfetto.cpp export/perfetto_writer.cpp
    print/info_output.cpp print/rule_pages.cpp print/state_output.cpp print/story_output.cpp print/verify_json.cpp
    print/tick_story_output.cpp print/verify_junit.cpp
  PUBLIC hindsight::judge
  PRIVATE cereal::cereal pugixml::pugixml simdjson::simdjson)
target_compile_options(hindsight_replay PRIVATE ${boost_warning})

# From the findings of many matches to their bugs.
hindsight_library(triage
  SOURCES
    triage/bugs.cpp triage/cohorts.cpp triage/differences.cpp triage/match_labels.cpp triage/significance.cpp
    triage/triage.cpp triage/verdict_counter.cpp
    print/comparison_text.cpp print/example_command.cpp print/triage_json.cpp print/triage_text.cpp
  PUBLIC hindsight::replay)
hindsight_optimise_lightly(hindsight_triage)
target_compile_options(hindsight_triage PRIVATE ${boost_warning})

# Logs, traces and other files, as matches to replay.
hindsight_library(input
  SOURCES
    input/import.cpp input/input_file.cpp input/input_walk.cpp input/log_input.cpp input/recording.cpp
    input/input_match.cpp
    input/files/json_record.cpp input/files/staged_run.cpp input/files/staging.cpp input/files/text_decoder.cpp
    input/files/publisher_file.cpp input/files/text_reader.cpp input/files/trace_file.cpp input/files/unpack.cpp
    input/unreal/call_order.cpp input/unreal/engine_line.cpp input/unreal/line_time.cpp input/unreal/message.cpp
    input/unreal/play_events.cpp input/unreal/requests.cpp input/unreal/sides.cpp input/unreal/transcript.cpp
    input/unreal/unreal_log.cpp input/unreal/wrapping.cpp input/unreal/writers.cpp
  PUBLIC hindsight::formats
  PRIVATE hindsight::storage Iconv::Iconv LibArchive::LibArchive simdjson::simdjson)
hindsight_inline_freely(input)

# The file of known bugs.
hindsight_library(baseline SOURCES baseline/baseline_file.cpp PUBLIC hindsight::judge PRIVATE hindsight::input)

# Checking a log while it grows.
hindsight_library(live SOURCES live/live_match.cpp live/live_verifier.cpp live/resting_matches.cpp
  live/verdict_teller.cpp
  PUBLIC hindsight::replay hindsight::storage)
