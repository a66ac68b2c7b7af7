hindsight_benchmark(prediction SOURCES prediction_benchmark.cpp LIBRARIES hindsight::game)
