hindsight_executable(comparison_benchmark
  SOURCES bare_scan.cpp ingest.cpp latency.cpp machine.cpp main.cpp peers.cpp product.cpp publishing.cpp scale.cpp
    table.cpp verifying.cpp
  LIBRARIES hindsight::cluster hindsight::game hindsight::program_runner hindsight::publisher hindsight::subscriber
    benchmark::benchmark cppzmq simdjson::simdjson)
