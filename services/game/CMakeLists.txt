hindsight_library(game
  SOURCES
    abilities.cpp effects.cpp game_client.cpp game_message.cpp game_server.cpp kit.cpp link.cpp ogre_bot.cpp
    player_bot.cpp rules.cpp simulation.cpp
    bugs/bugs.cpp bugs/link_faults.cpp bugs/state_faults.cpp bugs/undo_faults.cpp
  PUBLIC hindsight::prediction hindsight::formats)
hindsight_schemas(hindsight_game ${PROJECT_SOURCE_DIR}/schemas/game.fbs)

# The same game in real time, over ZeroMQ.
hindsight_library(game_processes
  SOURCES client_process.cpp game_socket.cpp server_process.cpp
  PUBLIC hindsight::game
  PRIVATE cppzmq hindsight::process)
