hindsight_library(game
  SOURCES
    rules/abilities.cpp rules/effects.cpp rules/hooks.cpp rules/kit.cpp rules/rules.cpp
    bugs/bugs.cpp bugs/link_faults.cpp bugs/side_faults.cpp bugs/state_faults.cpp bugs/undo_faults.cpp
    play/game_client.cpp play/game_message.cpp play/game_server.cpp play/ogre_bot.cpp
    play/player_bot.cpp play/simulation.cpp
  PUBLIC hindsight::prediction hindsight::formats hindsight::test_network)
target_compile_definitions(hindsight_game PRIVATE HINDSIGHT_CHECK_PREDICT)
hindsight_schemas(hindsight_game ${PROJECT_SOURCE_DIR}/schemas/game.fbs)

# The same game in real time, over ZeroMQ.
hindsight_library(game_processes
  SOURCES
    processes/client_process.cpp processes/demo_match.cpp processes/game_socket.cpp processes/server_process.cpp
  PUBLIC hindsight::game
  PRIVATE cppzmq hindsight::listener hindsight::process)
hindsight_optimise_lightly(hindsight_game hindsight_game_processes)
