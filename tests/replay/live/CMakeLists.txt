hindsight_test(live
  SOURCES checked_log.cpp plays.cpp equality_test.cpp live_memory_test.cpp live_ticks_test.cpp long_match_test.cpp
  LIBRARIES hindsight::game hindsight::input hindsight::live hindsight::model_game hindsight::program_runner)
