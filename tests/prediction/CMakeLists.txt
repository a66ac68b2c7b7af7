hindsight_test(prediction
  SOURCES
    ability_test.cpp action_test.cpp duel.cpp effect_test.cpp game_event_test.cpp hook_test.cpp key_test.cpp
    latency_test.cpp mistake_test.cpp policy_test.cpp reentry_test.cpp removal_test.cpp replication_test.cpp
    stack_test.cpp task_test.cpp untrusted_test.cpp values_test.cpp window_test.cpp
  LIBRARIES hindsight::prediction hindsight::judge hindsight::test_kit)
