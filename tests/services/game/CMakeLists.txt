hindsight_test(game
  SOURCES game_server_test.cpp judged_match.cpp order_census.cpp simulation_test.cpp sockets_test.cpp
  LIBRARIES hindsight::game_processes hindsight::replay)
# These see every simulated event.
set_source_files_properties(judged_match.cpp order_census.cpp PROPERTIES COMPILE_OPTIONS -O1)
# As many as fit in a minute.
if(HINDSIGHT_SANITIZERS)
  target_compile_definitions(game_test PRIVATE HINDSIGHT_HOSTILE_SEEDS=200)
else()
  target_compile_definitions(game_test PRIVATE HINDSIGHT_HOSTILE_SEEDS=1000)
endif()

add_test(NAME game.SimulateAddsNewMatchesAndStoresNothingTwice
  COMMAND ${CMAKE_COMMAND} -DHINDSIGHT=$<TARGET_FILE:hindsight> -DLOG=${CMAKE_CURRENT_BINARY_DIR}/simulated
    -P ${CMAKE_CURRENT_SOURCE_DIR}/simulate_command.cmake)
