hindsight_library(relay SOURCES message_lines.cpp relay.cpp
  PUBLIC hindsight::subscriber hindsight::webhook
  PRIVATE hindsight::storage)
