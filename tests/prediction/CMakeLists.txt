hindsight_test(prediction
  SOURCES
    ability_test.cpp duel.cpp effect_test.cpp key_test.cpp policy_test.cpp reentry_test.cpp task_test.cpp
    untrusted_test.cpp window_test.cpp
  LIBRARIES hindsight::prediction hindsight::replay)
