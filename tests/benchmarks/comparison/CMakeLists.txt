hindsight_executable(comparison_benchmark
  SOURCES crowds.cpp game_rates.cpp ingest.cpp latency.cpp load.cpp machine.cpp main.cpp peers.cpp product.cpp
    publishing.cpp scale.cpp soak.cpp table.cpp ticks.cpp verifying.cpp
  LIBRARIES hindsight::cluster hindsight::game hindsight::input hindsight::program_runner hindsight::publisher
    hindsight::model_game hindsight::subscriber benchmark::benchmark cppzmq simdjson::simdjson)
add_dependencies(comparison_benchmark hindsight_python)
target_compile_definitions(comparison_benchmark PRIVATE HINDSIGHT_PYTHON="${HINDSIGHT_PYTHON}"
  HINDSIGHT_PYTHON_PACKAGE="${PROJECT_BINARY_DIR}/python"
  HINDSIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  HINDSIGHT_PYTHON_ENCODER="${CMAKE_CURRENT_SOURCE_DIR}/encode_in_python.py")
