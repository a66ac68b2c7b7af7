hindsight_library(prediction
  SOURCES
    keys/key.cpp keys/key_ledger.cpp
    actors/attribute_math.cpp actors/rulebook.cpp actors/rulebook_digest.cpp actors/slot_value.cpp
    journal/journal.cpp journal/words.cpp
    effects/application.cpp effects/change_hooks.cpp effects/world.cpp
    abilities/actions.cpp abilities/activation.cpp abilities/checks.cpp abilities/game_events.cpp abilities/peer.cpp
    abilities/side.cpp abilities/tasks.cpp
    replication/actor_state.cpp replication/effect_view.cpp replication/fragments.cpp replication/packet_decode.cpp
    replication/packet_encode.cpp replication/replica.cpp replication/replicator.cpp replication/state_packing.cpp
    client/client.cpp client/client_inbox.cpp client/client_predictions.cpp client/client_side.cpp
    server/server.cpp server/server_effects.cpp server/server_inbox.cpp server/server_pacing.cpp server/server_side.cpp
  PUBLIC hindsight::events)
hindsight_schemas(hindsight_prediction ${PROJECT_SOURCE_DIR}/schemas/prediction.fbs)
# Many games build without exceptions and RTTI, so our own builds prove that the runtime can. A game that embeds
# it picks its own flags, and UBSan needs RTTI in every copy of a vtable.
if(HINDSIGHT_TESTS AND NOT HINDSIGHT_SANITIZERS AND NOT MSVC)
  target_compile_options(hindsight_prediction PRIVATE -fno-exceptions -fno-rtti)
endif()
hindsight_inline_freely(prediction)
