hindsight_test(replay
  SOURCES scene.cpp scene_match.cpp simulated.cpp
    ability_rules_test.cpp commands_test.cpp export_test.cpp key_rules_test.cpp match_index_test.cpp
    mutation_test.cpp property_test.cpp
    rule_pages_test.cpp samples_test.cpp shrink_test.cpp state_test.cpp story_test.cpp two_sides_test.cpp
    verify_test.cpp
  LIBRARIES hindsight::replay hindsight::game hindsight::program_runner simdjson::simdjson)
