hindsight_library(scenes SOURCES support/scene.cpp support/scene_match.cpp PUBLIC hindsight::replay)
target_compile_definitions(hindsight_scenes PRIVATE HINDSIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
hindsight_library(model_game SOURCES ticks/model_game.cpp PUBLIC hindsight::events PRIVATE fmt::fmt)

hindsight_test(ticks
  SOURCES ticks/model_game_test.cpp ticks/tick_rules_test.cpp ticks/values_test.cpp
  LIBRARIES hindsight::scenes hindsight::model_game hindsight::fixtures)

hindsight_test(replay
  SOURCES
    support/simulated.cpp
    commands_test.cpp
    keys/ability_rules_test.cpp keys/key_rules_test.cpp keys/mutation_test.cpp keys/two_sides_test.cpp
    keys/removal_test.cpp
    keys/endings_test.cpp keys/traits_test.cpp keys/warnings_test.cpp verify/storm_test.cpp verify/unchecked_test.cpp
    verify/memory_test.cpp verify/plays_test.cpp verify/property_test.cpp verify/samples_test.cpp
    verify/server_runs_test.cpp verify/verify_test.cpp
    state/brief_state_test.cpp state/state_test.cpp
    explain/story_test.cpp
    index/match_index_test.cpp
    shrink/shrink_test.cpp
    export/activations_test.cpp export/export_test.cpp
    print/rule_pages_test.cpp
    explain/tick_story_test.cpp summary/tick_counts_test.cpp
  LIBRARIES hindsight::scenes hindsight::game hindsight::program_runner simdjson::simdjson)
