hindsight_test(triage
  SOURCES
    ../support/scene.cpp ../support/scene_match.cpp ../support/simulated.cpp
    baseline_test.cpp bugs_test.cpp comparison_test.cpp fingerprint_test.cpp labels_test.cpp triage_command_test.cpp
  LIBRARIES hindsight::triage hindsight::baseline hindsight::game hindsight::program_runner simdjson::simdjson)
