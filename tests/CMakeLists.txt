include(GoogleTest)

add_subdirectory(support)
add_subdirectory(schemas)
add_subdirectory(replay)
add_subdirectory(prediction)
add_subdirectory(game)
add_subdirectory(benchmarks)
