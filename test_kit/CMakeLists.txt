# The example game needs only this, so a build of the program leaves out the rest.
hindsight_library(test_network SOURCES network/connection.cpp network/link.cpp PUBLIC hindsight::prediction)

hindsight_library(test_kit
  SOURCES
    verifier/coverage.cpp verifier/invariant_model.cpp verifier/judge.cpp verifier/rebuilt_actor.cpp
    verifier/recording.cpp verifier/report_text.cpp verifier/seeds.cpp verifier/verifier.cpp
    play/match.cpp play/scenario_check.cpp play/seat.cpp play/unrest.cpp
  PUBLIC hindsight::prediction
  PRIVATE hindsight::judge hindsight::test_network)
hindsight_uses_exceptions(test_kit)
