hindsight_test(feed
  SOURCES descriptors_test.cpp feed_folder_test.cpp live_recorder.cpp live_findings_test.cpp plain_feed_test.cpp
    restore_test.cpp retention_test.cpp running_test.cpp subscription_test.cpp
    erasure_test.cpp
  LIBRARIES hindsight::game hindsight::input hindsight::program_runner hindsight::recorder cppzmq httplib::httplib simdjson::simdjson
    spdlog::spdlog)
hindsight_test(consumers
  SOURCES group_shares_test.cpp group_test.cpp live_recorder.cpp remote_input_test.cpp webhook_test.cpp
  LIBRARIES hindsight::feed hindsight::input hindsight::program_runner hindsight::remote hindsight::webhook cppzmq
    httplib::httplib)
