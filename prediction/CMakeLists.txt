hindsight_library(prediction
  SOURCES
    activation.cpp attribute_math.cpp checks.cpp client.cpp client_inbox.cpp client_side.cpp journal.cpp key.cpp
    key_ledger.cpp packet_decode.cpp packet_encode.cpp peer.cpp replica.cpp replicator.cpp rulebook.cpp server.cpp
    server_inbox.cpp server_side.cpp side.cpp slot_value.cpp tasks.cpp words.cpp world.cpp
  PUBLIC hindsight::events)
hindsight_schemas(hindsight_prediction ${PROJECT_SOURCE_DIR}/schemas/prediction.fbs)
# Many games build without exceptions and RTTI, so our own builds prove that the runtime can. A game that embeds
# it picks its own flags, and UBSan needs RTTI in every copy of a vtable.
if(HINDSIGHT_TESTS AND NOT HINDSIGHT_SANITIZERS AND NOT MSVC)
  target_compile_options(hindsight_prediction PRIVATE -fno-exceptions -fno-rtti)
endif()
