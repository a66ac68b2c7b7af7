#pragma once

#include <functional>
#include <limits>
#include <string>
#include <tuple>
#include <vector>

#include "schemas/batch/aligned_bytes.hpp"
#include "schemas/batch_generated.h"
#include "schemas/events/event_fields.hpp"
#include "schemas/events/limits.hpp"

// Events and batches that no game would send, for tests of whatever encodes or reads them.
namespace hindsight::test {

// Sets every field of an event to something that is not its default.
struct Filler {
  Names names;
  std::vector<Name> tags{names.intern("a"), names.intern("b")};
  std::vector<Modifier> modifiers{{names.intern("mana"), Op::divide, -0.1}};
  std::vector<AttributeValue> values{{names.intern("mana"), 1e300}};
  std::vector<Label> labels{{names.intern("player"), names.intern("玲")}};

  template <class Member>
  void operator()(const Field& field, Member& member) {
    if constexpr (kIsOptional<Member>) {
      (*this)(field, member.emplace());
    } else if constexpr (kIsList<Member>) {
      member = std::get<std::vector<typename Member::value_type>&>(std::tie(tags, modifiers, values, labels));
    } else if constexpr (std::is_same_v<Member, Name>) {
      member = names.intern(std::string(field.name) + "\n\"é");
    } else if constexpr (std::is_same_v<Member, std::string_view>) {
      member = field.timestamp ? "2025-03-14T09:26:00Z" : R"({"a":[1,"x"]})";
    } else if constexpr (std::is_enum_v<Member>) {
      member = static_cast<Member>(value_names(member).size() - 1);
    } else if constexpr (std::is_same_v<Member, std::uint16_t>) {
      member = limits::kMaxKey;
    } else {
      member = std::numeric_limits<Member>::max();
    }
  }
};

// A batch of one event, built with flatc's own code so that it can be wrong.
struct HandMade {
  using Builder = flatbuffers::FlatBufferBuilder;
  std::uint16_t version = 1;
  std::string source = "s";
  Seq first_seq = 1;
  Seq previous_seq = 0;
  std::string name = "hero";
  wire::Tick tick{0, 0, 1};
  wire::Body type = wire::Body::KeySwept;
  std::function<flatbuffers::Offset<void>(Builder&)> body = [](Builder& out) {
    return wire::CreateKeySwept(out, 1).Union();
  };
  std::size_t copies = 1;

  std::string bytes() const {
    Builder out;
    const std::vector events(copies, wire::CreateEvent(out, type, body(out)));
    const std::vector names{out.CreateString(name)};
    const std::vector ticks{tick};
    wire::FinishBatchBuffer(out, wire::CreateBatchDirect(out, version, "m", source.c_str(), first_seq,
                                                         previous_seq, &names, &ticks, &events));
    return std::string(finished_bytes(out));
  }
};

// Event #1 of source "s" in match "m", with a field that only a later schema has.
inline std::string batch_with_later_field() {
  return HandMade{.body =
                      [](HandMade::Builder& out) {
                        wire::KeySweptBuilder swept(out);
                        swept.add_key(1);
                        out.AddElement<std::uint32_t>(wire::KeySwept::VT_OUTCOME + 2, 7, 0);
                        return swept.Finish().Union();
                      }}
      .bytes();
}

}  // namespace hindsight::test
