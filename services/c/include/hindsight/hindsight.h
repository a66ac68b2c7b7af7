// Publishing from any engine. Link libhindsight; it needs C99.
//
// Any thread may call any function, on any publisher or source that is not being closed. Nothing is kept of
// the memory that you pass. Text is UTF-8 and ends with a NUL; null is the same as empty. Zero a struct and
// set only the fields that you need.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <hindsight/checksum.h>

#if defined(_WIN32) && defined(HINDSIGHT_BUILDING_C)
#define HINDSIGHT_API __declspec(dllexport)
#elif defined(__GNUC__)
#define HINDSIGHT_API __attribute__((visibility("default")))
#else
#define HINDSIGHT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// Carries events to a recorder or a file, on a thread of its own. In a forked child it records nothing, and
// may be closed.
typedef struct hindsight_publisher hindsight_publisher;
// One process's part in one match.
typedef struct hindsight_source hindsight_source;

// Call hindsight_write_effect_applied() and its like, which are inline, in place of this. `type` is the
// event's place in the union of events.fbs, and `fields` is how many of its fields the caller's struct has,
// so that a program keeps working with a later library. It never waits for the recorder: an event that finds
// the buffer full is dropped, and counted. False if the event is not valid. Either leaves a gap in the log.
HINDSIGHT_API bool hindsight_write(hindsight_source* source, uint32_t type, const void* event, size_t fields);

#include <hindsight/event_types.h>

typedef struct hindsight_publisher_options {
  const char* endpoint;    // tcp://127.0.0.1:7447 if empty. Put commas between gateways to fail over among.
  const char* file;        // If set, events are appended here and nothing is sent. Every command reads it.
  const char* server_key;  // For a recorder that has a key: its public half,
  const char* secret_key_file;  // and our own key.
  const char* spool_directory;  // If set, events wait here while the recorder is away.
  size_t source_buffer_bytes;   // 512 KiB if 0.
  uint32_t max_batch_age_ms;    // How much a crash can lose; 100 if 0.
  bool blocking;                // For tools, never games: wait for room instead of dropping an event.
  // Hears of refusals and a lost connection, on the publisher's thread. It must not flush or close.
  void (*on_problem)(void* context, const char* problem);
  void* context;
  const char* ticket;    // A matchmaker's JWT for one source of one match, in place of secret_key_file.
  uint64_t reserved[7];  // Zero.
} hindsight_publisher_options;

typedef struct hindsight_source_options {
  const char* match;
  const char* name;
  hindsight_role role;
  hindsight_profile profile;
  bool partial;          // The game does not record everything,
  bool covers_verdicts;  // but does record every request, verdict and catch-up.
  const hindsight_label* labels;
  size_t labels_count;
  const char* const* traits;  // How this game differs from what the rules assume, such as "cumulative_acks".
  size_t traits_count;
  uint64_t reserved[6];  // Zero.
} hindsight_source_options;

// Why this thread's last call failed. Valid until its next call.
HINDSIGHT_API const char* hindsight_last_error(void);
// The library's, such as "0.1.0".
HINDSIGHT_API const char* hindsight_version(void);

// Null if the options cannot work. The recorder need not be running yet. Every function takes a null
// publisher or source and does nothing, so a game can play on unrecorded.
HINDSIGHT_API hindsight_publisher* hindsight_publisher_open(const hindsight_publisher_options* options);
// Waits until the recorder has acknowledged all that was written before the call, or it is in the file, which
// is not synced. False if the time is up, or some was refused.
HINDSIGHT_API bool hindsight_publisher_flush(hindsight_publisher* publisher, uint32_t timeout_ms);
// For want of room, or because they were not valid.
HINDSIGHT_API uint64_t hindsight_publisher_dropped_events(const hindsight_publisher* publisher);
// Flushes for at most two seconds. A source that is still open drops its events, and must still be closed.
HINDSIGHT_API void hindsight_publisher_close(hindsight_publisher* publisher);

// Writes `source_started`. Null if the options are not valid.
HINDSIGHT_API hindsight_source* hindsight_source_open(hindsight_publisher* publisher,
                                                      const hindsight_source_options* options);
// As given, with a random suffix: alice~3f9c1e07b2d4a865. A client tells the server this. It lives as long as
// the source.
HINDSIGHT_API const char* hindsight_source_name(const hindsight_source* source);
// Stamps the events that follow, from every thread. `seconds` is on a steady clock.
HINDSIGHT_API void hindsight_source_set_clock(hindsight_source* source, uint64_t frame, double seconds);
// Writes `source_stopped`, which is never dropped, and frees the source.
HINDSIGHT_API void hindsight_source_close(hindsight_source* source, const char* reason);

#ifdef __cplusplus
}
#endif
