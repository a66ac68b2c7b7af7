hindsight_library(prediction
  SOURCES
    activation.cpp attribute_math.cpp checks.cpp client.cpp client_inbox.cpp client_side.cpp journal.cpp key.cpp
    key_ledger.cpp packet_decode.cpp packet_encode.cpp peer.cpp replica.cpp replicator.cpp rulebook.cpp server.cpp
    server_inbox.cpp server_side.cpp side.cpp slot_value.cpp tasks.cpp words.cpp world.cpp
  PUBLIC hindsight::events)
hindsight_schemas(hindsight_prediction ${PROJECT_SOURCE_DIR}/schemas/prediction.fbs)
if(NOT MSVC)
  # Many games build without either, so the runtime must.
  target_compile_options(hindsight_prediction PRIVATE -fno-exceptions -fno-rtti)
endif()
