#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// Visiting fields costs nothing only once the visitor is inlined and each Field folds to constants.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define HINDSIGHT_INLINE [[gnu::always_inline]] inline
#else
#define HINDSIGHT_INLINE inline
#endif

namespace hindsight {

// One field of an event. The flags are the attributes of events.fbs.
struct Field {
  std::string_view name{};
  std::uint16_t offset = 0;  // In the table's vtable, or in the struct.
  bool needed = false;
  bool keyword = false;
  bool json = false;
  bool timestamp = false;
  bool object = false;
  bool from_server = false;
  bool added = false;
};

// What kind of event a type is. The flags are the attributes of its table in events.fbs.
struct EventClass {
  bool added = false;
  bool by_client = false;
  bool opens_handle = false;
  bool closes_handle = false;
  bool slot_data = false;
  bool stateless = false;
  bool remark = false;
};

// Generated for each event and struct: its kName, its kClass, and fields(record, visitor).
template <class Record>
struct Schema;

template <class Body>
inline constexpr EventClass kClassOf = Schema<Body>::kClass;

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <class T>
inline constexpr bool kIsList = false;
template <class T>
inline constexpr bool kIsList<std::span<const T>> = true;

}  // namespace hindsight
