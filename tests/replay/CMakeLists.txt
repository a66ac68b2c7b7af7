hindsight_test(replay
  SOURCES ability_rules_test.cpp key_rules_test.cpp rule_pages_test.cpp scene.cpp two_sides_test.cpp
  LIBRARIES hindsight::replay)
