#include "tests/benchmarks/comparison/bare_scan.hpp"

#include <benchmark/benchmark.h>

#include <array>

#include "base/error/error.hpp"
#include "schemas/batch/aligned_bytes.hpp"
#include "schemas/batch_generated.h"
#include "schemas/events/event_fields.hpp"
#include "storage/log/log_reader.hpp"

namespace hindsight::comparison {
namespace {

template <class Member>
HINDSIGHT_INLINE void touch(const std::uint8_t* at) {
  if constexpr (kIsOptional<Member>) {
    touch<typename Member::value_type>(at);
  } else if constexpr (kIsList<Member> || std::is_same_v<Member, std::string_view>) {
    const auto* list = flatbuffers::GetRoot<flatbuffers::Vector<std::uint8_t>>(at);
    if constexpr (std::is_same_v<Member, std::string_view>) {
      benchmark::DoNotOptimize(list->size());
    } else if constexpr (std::is_same_v<typename Member::value_type, Name>) {
      for (std::size_t item = 0; item < list->size(); ++item) touch<Name>(list->Data() + 2 * item);
    } else {
      typename Member::value_type blank;
      for (std::size_t item = 0; item < list->size(); ++item) {
        for_each_field(blank, [&]<class Inner>(const Field& field, Inner&) {
          touch<Inner>(list->Data() + item * Schema<decltype(blank)>::kWireSize + field.offset);
        });
      }
    }
  } else {
    benchmark::DoNotOptimize(
        load_unaligned<std::conditional_t<std::is_same_v<Member, Name>, std::uint16_t, Member>>(at));
  }
}

template <class Body>
void touch_fields(const flatbuffers::Table& table) {
  Body blank;
  for_each_field(blank, [&table]<class Member>(const Field& field, Member&) {
    if (const std::uint8_t* at = table.GetAddressOf(field.offset)) touch<Member>(at);
  });
}

std::uint64_t touch_events(const wire::Batch& batch) {
  static constexpr auto kByType = []<std::size_t... Type>(std::index_sequence<Type...>) {
    return std::array{&touch_fields<std::variant_alternative_t<Type, EventBody>>...};
  }(std::make_index_sequence<kEventTypes>());
  for (const wire::Tick* tick : *batch.ticks()) benchmark::DoNotOptimize(wire::Tick(*tick));
  for (const wire::Event* event : *batch.events()) {
    kByType.at(static_cast<std::size_t>(event->body_type()) -
               1)(*static_cast<const flatbuffers::Table*>(event->body()));
  }
  return batch.events()->size();
}

}  // namespace

std::uint64_t bare_scan(const std::string& log) {
  const storage::LogReader reader(log);
  const storage::LogView view = reader.view();
  AlignedBytes aligned;
  std::uint64_t events = 0;
  for (const std::string& match : view.matches()) {
    for (const storage::StoredSource& source : view.sources(match)) {
      for (storage::BatchScan scan = view.batches(source.id); scan.next() != nullptr;) {
        const auto* batch = aligned.verified_root<wire::Batch>(scan.bytes(), wire::BatchIdentifier());
        if (batch == nullptr) throw Error("a batch in {} is damaged", log);
        events += touch_events(*batch);
      }
    }
  }
  return events;
}

}  // namespace hindsight::comparison
