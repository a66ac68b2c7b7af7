# Kept apart so that CLI11 is compiled once.
hindsight_library(command SOURCES command.cpp PUBLIC hindsight::formats PRIVATE CLI11::CLI11)
target_compile_definitions(hindsight_command PRIVATE HINDSIGHT_VERSION="${PROJECT_VERSION}")
target_compile_options(hindsight_command PRIVATE -O0)

hindsight_executable(hindsight
  SOURCES
    main.cpp key_files.cpp output.cpp quantities.cpp service_log.cpp stop_signal.cpp terminal.cpp
    credential_flags.cpp input_flags.cpp network_flags.cpp replay_flags.cpp service_flags.cpp
    record.cpp publish.cpp import.cpp subscribe.cpp cluster.cpp keygen.cpp
    verify.cpp follow.cpp rules.cpp info.cpp explain.cpp state.cpp shrink.cpp export.cpp
    audit.cpp audit_questions.cpp backup.cpp prune.cpp salvage.cpp
    demo.cpp simulate.cpp server.cpp client.cpp game_recording.cpp
  LIBRARIES
    hindsight::command hindsight::input hindsight::replay hindsight::storage
    hindsight::publisher hindsight::recorder hindsight::cluster spdlog::spdlog
    hindsight::game_processes hindsight::process)

if(HINDSIGHT_VIEWER)
  target_sources(hindsight PRIVATE view.cpp)
  target_link_libraries(hindsight PRIVATE hindsight::viewer)
  target_compile_definitions(hindsight PRIVATE HINDSIGHT_VIEWER)
endif()
