# A game's own project, which scripts/check-install builds outside the checkout: with -DHINDSIGHT_URL it fetches
# Hindsight, and otherwise it finds an installed one.
cmake_minimum_required(VERSION 3.22)
project(Game LANGUAGES C CXX)

option(WITH_TESTS "Build the game's test" ON)

if(HINDSIGHT_URL)
  set(HINDSIGHT_TEST_KIT ${WITH_TESTS})
  include(FetchContent)
  FetchContent_Declare(Hindsight GIT_REPOSITORY ${HINDSIGHT_URL} GIT_TAG ${HINDSIGHT_TAG})
  FetchContent_MakeAvailable(Hindsight)
else()
  find_package(Hindsight 0.1 REQUIRED COMPONENTS subscriber test_kit)
  add_executable(count_events count_events.cpp)
  target_link_libraries(count_events PRIVATE hindsight::subscriber)
endif()

add_executable(game game.cpp)
target_link_libraries(game PRIVATE hindsight::prediction hindsight::publisher)

if(WITH_TESTS)
  add_executable(game_test game_test.cpp)
  target_link_libraries(game_test PRIVATE hindsight::test_kit)
endif()

add_executable(c_game own_prediction.c)
target_link_libraries(c_game PRIVATE hindsight::c)
