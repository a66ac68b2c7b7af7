hindsight_library(process SOURCES child_process.cpp demo_match.cpp PUBLIC hindsight::formats)
