# Kept apart so that CLI11 is compiled once.
hindsight_library(command
  SOURCES flags/command.cpp flags/config_file.cpp flags/quantities.cpp
  PUBLIC hindsight::formats
  PRIVATE CLI11::CLI11 tomlplusplus::tomlplusplus)
target_compile_definitions(hindsight_command PRIVATE HINDSIGHT_VERSION="${PROJECT_VERSION}")
target_compile_options(hindsight_command PRIVATE -O0)

hindsight_executable(hindsight
  SOURCES
    main.cpp
    io/key_files.cpp io/output.cpp io/service_log.cpp io/stop_signal.cpp io/terminal.cpp
    flags/credential_flags.cpp flags/game_recording.cpp flags/input_flags.cpp flags/network_flags.cpp
    flags/label_flags.cpp flags/replay_flags.cpp flags/service_flags.cpp flags/verdict_flags.cpp
    commands/audit.cpp commands/audit_questions.cpp commands/backup.cpp commands/client.cpp commands/cluster.cpp
    commands/demo.cpp commands/explain.cpp commands/export.cpp commands/follow.cpp commands/import.cpp
    commands/info.cpp commands/keygen.cpp commands/prune.cpp commands/publish.cpp commands/record.cpp
    commands/rules.cpp commands/salvage.cpp commands/server.cpp commands/shrink.cpp commands/simulate.cpp
    commands/state.cpp commands/subscribe.cpp commands/triage.cpp commands/verify.cpp
    commands/subscriptions.cpp
    commands/audit_proofs.cpp commands/hold.cpp commands/ticket.cpp
  LIBRARIES
    hindsight::command hindsight::input hindsight::replay hindsight::triage hindsight::baseline hindsight::storage
    hindsight::sender hindsight::recorder hindsight::cluster spdlog::spdlog
    hindsight::game_processes hindsight::process hindsight::remote hindsight::relay)
set_target_properties(hindsight PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
hindsight_optimise_lightly(hindsight)

if(HINDSIGHT_VIEWER)
  target_sources(hindsight PRIVATE commands/view.cpp)
  target_link_libraries(hindsight PRIVATE hindsight::viewer)
  target_compile_definitions(hindsight PRIVATE HINDSIGHT_VIEWER)
endif()
