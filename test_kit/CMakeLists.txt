hindsight_library(test_kit
  SOURCES
    network/connection.cpp network/link.cpp
    verifier/coverage.cpp verifier/invariant_model.cpp verifier/judge.cpp verifier/rebuilt_actor.cpp
    verifier/recording.cpp verifier/report_text.cpp verifier/seeds.cpp verifier/verifier.cpp
    play/match.cpp play/scenario_check.cpp play/seat.cpp play/unrest.cpp
  PUBLIC hindsight::prediction
  PRIVATE hindsight::judge)
hindsight_uses_exceptions(test_kit)
