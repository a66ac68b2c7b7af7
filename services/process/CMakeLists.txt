hindsight_library(process SOURCES child_process.cpp demo_match.cpp endpoint.cpp PUBLIC hindsight::formats)
