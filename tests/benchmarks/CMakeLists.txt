hindsight_benchmark(prediction SOURCES prediction_benchmark.cpp LIBRARIES hindsight::game)
hindsight_benchmark(rules SOURCES rules_benchmark.cpp LIBRARIES hindsight::replay hindsight::game)
