hindsight_library(webhook SOURCES http_text.cpp webhook.cpp
  PUBLIC hindsight::formats
  PRIVATE httplib::httplib Threads::Threads)
hindsight_optimise_lightly(hindsight_webhook)
