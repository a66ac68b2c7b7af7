hindsight_test(replay
  SOURCES ability_rules_test.cpp key_rules_test.cpp rule_pages_test.cpp mutation_test.cpp property_test.cpp scene.cpp scene_match.cpp simulated.cpp two_sides_test.cpp
  LIBRARIES hindsight::replay hindsight::game)
