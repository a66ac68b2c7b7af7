// A game with prediction of its own making, and a bug in it that Hindsight finds:
//
//   own_prediction play.hsb && hindsight verify play.hsb
//
// A dash costs 10 mana. The client spends it at once, and must give it back if the server says no. It keeps
// only the latest dash's cost, so when two are in flight and the first is rejected, that mana is never
// returned. Add `fixed` after the file's name to keep each key's cost.

#include <stdio.h>
#include <string.h>

#include <hindsight/hindsight.h>

static const double kCost = 10;
enum { kLatencyFrames = 6, kCooldownFrames = 20, kFrames = 60, kMostKeys = 8 };

typedef struct {
  int sent_at;
  bool accepted;
  bool cost_is_held;
} Dash;

typedef struct {
  hindsight_source* source;
  bool fixed;
  double mana;
  uint16_t latest_key;
  Dash dashes[kMostKeys];
} Client;

static void press_dash(Client* client, int frame) {
  const uint16_t key = ++client->latest_key;
  if (!client->fixed) client->dashes[key - 1].cost_is_held = false;  // The bug.
  client->dashes[key] = (Dash){.sent_at = frame, .cost_is_held = true};
  client->mana -= kCost;

  const hindsight_modifier cost = {"mana", HINDSIGHT_OP_ADD, -kCost};
  hindsight_write_activation_requested(
      client->source, &(hindsight_activation_requested){.actor = "hero", .ability = "dash", .key = key});
  hindsight_write_effect_applied(client->source,
                                 &(hindsight_effect_applied){.handle = key,
                                                             .actor = "hero",
                                                             .effect = "dash_cost",
                                                             .origin = HINDSIGHT_ORIGIN_PREDICTED,
                                                             .key = key,
                                                             .instant = true,
                                                             .modifiers = &cost,
                                                             .modifiers_count = 1,
                                                             .site = "press_dash"});
}

static void hear_verdict(Client* client, uint16_t key) {
  Dash* dash = &client->dashes[key];
  if (dash->accepted) {
    hindsight_write_activation_confirmed(client->source,
                                         &(hindsight_activation_confirmed){.ability = "dash", .key = key});
  } else {
    hindsight_write_activation_rejected(client->source,
                                        &(hindsight_activation_rejected){.ability = "dash", .key = key});
  }
  hindsight_write_key_caught_up(client->source, &(hindsight_key_caught_up){.key = key});
  // The prediction goes either way. If the server agreed, its own value arrives with the answer.
  if (dash->cost_is_held) {
    client->mana += kCost;
    hindsight_write_effect_removed(
        client->source,
        &(hindsight_effect_removed){.handle = key, .cause = HINDSIGHT_REMOVAL_CAUSE_ROLLBACK});
  }
}

static void hear_mana(Client* client, double before, double now) {
  client->mana += now - before;
  hindsight_write_attribute_changed(
      client->source, &(hindsight_attribute_changed){.actor = "hero", .attribute = "mana", .base = now});
}

// Returns the server's mana at the end.
static double play(Client* client) {
  double server_mana = 100;
  int ready_at = 0;
  hear_mana(client, 0, server_mana);
  for (int frame = 1; frame <= kFrames; ++frame) {
    hindsight_source_set_clock(client->source, frame, frame / 60.0);
    // The second press is too early for the server, and the third comes before its answer.
    if (frame == 1 || frame == 15 || frame == 25) press_dash(client, frame);
    for (uint16_t key = 1; key <= client->latest_key; ++key) {
      Dash* dash = &client->dashes[key];
      if (frame == dash->sent_at + kLatencyFrames && frame >= ready_at) {
        dash->accepted = true;
        ready_at = frame + kCooldownFrames;
      }
      if (frame != dash->sent_at + 2 * kLatencyFrames) continue;
      if (dash->accepted) {
        hear_mana(client, server_mana, server_mana - kCost);
        server_mana -= kCost;
      }
      hear_verdict(client, key);
    }
  }
  return server_mana;
}

int main(int argc, char** argv) {
  if (argc < 2) {
    fprintf(stderr, "usage: own_prediction FILE|ENDPOINT [fixed]\n");
    return 2;
  }
  const bool is_endpoint = strstr(argv[1], "://") != NULL;
  hindsight_publisher* publisher = hindsight_publisher_open(&(hindsight_publisher_options){
      .endpoint = is_endpoint ? argv[1] : NULL, .file = is_endpoint ? NULL : argv[1]});
  if (publisher == NULL) {
    fprintf(stderr, "%s\n", hindsight_last_error());
    return 2;
  }
  Client client = {
      .source = hindsight_source_open(
          publisher,
          &(hindsight_source_options){.match = "dashes", .name = "alice", .role = HINDSIGHT_ROLE_CLIENT}),
      .fixed = argc > 2 && strcmp(argv[2], "fixed") == 0};
  const double server_mana = play(&client);
  printf("the client has %g mana, and the server %g\n", client.mana, server_mana);

  hindsight_source_close(client.source, "the match ended");
  const bool stored = hindsight_publisher_flush(publisher, 30000);
  if (!stored) fprintf(stderr, "%s\n", hindsight_last_error());
  hindsight_publisher_close(publisher);
  return stored ? 0 : 2;
}
