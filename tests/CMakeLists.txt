include(GoogleTest)

add_subdirectory(schemas)
add_subdirectory(benchmarks)
