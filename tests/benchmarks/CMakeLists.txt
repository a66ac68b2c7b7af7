hindsight_benchmark(prediction SOURCES prediction_benchmark.cpp LIBRARIES hindsight::game hindsight::test_kit)
hindsight_benchmark(rules SOURCES rules_benchmark.cpp LIBRARIES hindsight::replay hindsight::game)
hindsight_benchmark(cluster SOURCES cluster_benchmark.cpp
  LIBRARIES hindsight::game hindsight::program_runner hindsight::publisher)
add_subdirectory(comparison)
