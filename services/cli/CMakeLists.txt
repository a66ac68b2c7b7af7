# Kept apart so that CLI11 is compiled once.
hindsight_library(command SOURCES command.cpp PUBLIC hindsight::formats PRIVATE CLI11::CLI11)
target_compile_definitions(hindsight_command PRIVATE HINDSIGHT_VERSION="${PROJECT_VERSION}")
target_compile_options(hindsight_command PRIVATE -O0)

hindsight_executable(hindsight
  SOURCES
    main.cpp input_flags.cpp output.cpp stop_signal.cpp terminal.cpp
    import.cpp
    network_flags.cpp simulate.cpp
    explain.cpp export.cpp info.cpp replay_flags.cpp rules.cpp shrink.cpp state.cpp verify.cpp
  LIBRARIES
    hindsight::replay
    hindsight::game_processes
    hindsight::command hindsight::input hindsight::storage)
