hindsight_test(cluster
  SOURCES cluster_test.cpp ledger_test.cpp stored_cluster_test.cpp
  LIBRARIES hindsight::cluster hindsight::input hindsight::program_runner httplib::httplib)
