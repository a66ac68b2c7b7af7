#include "replay/ticks/values/difference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/json/json_value.hpp"
#include "replay/ticks/values/value.hpp"

namespace hindsight::replay::ticks {
namespace {

constexpr std::size_t kFieldsShown = 6;

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

// The part of a long text that begins a little before `place`.
std::string excerpt(std::string_view text, std::size_t place, std::size_t most_bytes = kBytesShown) {
  if (text.size() <= most_bytes) return std::string(text);
  std::size_t first = place < most_bytes * 2 / 3 ? 0 : place - most_bytes / 3;
  std::size_t end = std::min(first + most_bytes, text.size());
  while (first != 0 && continues_a_character(text[first])) --first;
  while (end != text.size() && end != first && continues_a_character(text[end])) --end;
  return fmt::format("{}{}{}", first != 0 ? "…" : "", text.substr(first, end - first),
                     end != text.size() ? "…" : "");
}

// A JSON value, taken apart.
struct JsonTree {
  enum class Shape : std::uint8_t { absent, scalar, list, object };

  Shape shape = Shape::absent;
  std::string scalar{};
  std::vector<std::string> names{};  // Of an object's parts.
  std::vector<JsonTree> parts{};

  static JsonTree of(simdjson::ondemand::value value, std::size_t depth) {
    using Type = simdjson::ondemand::json_type;
    if (depth >= kMaxJsonDepth) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    const Type type = value.type();
    JsonTree tree{Shape::scalar};
    if (type == Type::object) {
      tree.shape = Shape::object;
      for (simdjson::ondemand::field field : value.get_object()) {
        tree.names.emplace_back(std::string_view(field.unescaped_key()));
        tree.parts.push_back(of(field.value(), depth + 1));
      }
    } else if (type == Type::array) {
      tree.shape = Shape::list;
      for (simdjson::ondemand::value item : value.get_array()) tree.parts.push_back(of(item, depth + 1));
    } else {
      JsonWriter out(tree.scalar);
      copy_json(value, out);
    }
    return tree;
  }

  static JsonTree of(std::string_view json) {
    JsonTree tree;
    if (read_json(json, [&](simdjson::ondemand::value value) { tree = of(value, 0); })) return tree;
    tree = {Shape::scalar};
    JsonWriter(tree.scalar).value(json);
    return tree;
  }

  void write(JsonWriter& out) const {
    if (shape == Shape::absent) return;
    if (shape == Shape::scalar) return void(out.raw(scalar));
    shape == Shape::object ? out.begin_object() : out.begin_array();
    for (std::size_t place = 0; place < parts.size(); ++place)
      parts[place].write(shape == Shape::object ? out.key(names[place]) : out);
    shape == Shape::object ? out.end_object() : out.end_array();
  }

  std::string json() const {
    std::string text;
    JsonWriter out(text);
    write(out);
    return text;
  }
};

class TreeComparer {
 public:
  void compare(const JsonTree& left, const JsonTree& right) {
    using Shape = JsonTree::Shape;
    if (left.shape != right.shape) return note(left, right);
    if (left.shape == Shape::object) return compare_objects(left, right);
    if (left.shape == Shape::list) return compare_lists(left, right);
    if (digest_of(left.scalar) != digest_of(right.scalar)) note(left, right);
  }

  Difference found;

 private:
  void compare_part(std::string_view step, const JsonTree* left, const JsonTree* right) {
    static const JsonTree kAbsent;
    const std::size_t outer = path_.size();
    path_ += step;
    compare(left != nullptr ? *left : kAbsent, right != nullptr ? *right : kAbsent);
    path_.resize(outer);
  }

  void compare_objects(const JsonTree& left, const JsonTree& right) {
    std::map<std::string_view, std::pair<const JsonTree*, const JsonTree*>> fields;
    for (std::size_t place = 0; place < left.parts.size(); ++place)
      fields[left.names[place]].first = &left.parts[place];
    for (std::size_t place = 0; place < right.parts.size(); ++place)
      fields[right.names[place]].second = &right.parts[place];
    for (const auto& [name, sides] : fields)
      compare_part((path_.empty() ? "" : ".") + abridged(name), sides.first, sides.second);
  }

  void compare_lists(const JsonTree& left, const JsonTree& right) {
    for (std::size_t place = 0; place < std::max(left.parts.size(), right.parts.size()); ++place) {
      compare_part(fmt::format("[{}]", place), place < left.parts.size() ? &left.parts[place] : nullptr,
                   place < right.parts.size() ? &right.parts[place] : nullptr);
    }
  }

  void note(const JsonTree& left, const JsonTree& right) {
    if (found.fields.size() == kFieldsShown) return void(++found.more);
    const std::string left_json = left.json();
    const std::string right_json = right.json();
    const auto parting =
        static_cast<std::size_t>(std::ranges::mismatch(left_json, right_json).in1 - left_json.begin());
    found.fields.push_back({path_, excerpt(left_json, parting), excerpt(right_json, parting)});
  }

  std::string path_;
};

class LeafLister {
 public:
  void add(const JsonTree& tree, const std::string& path) {
    if (tree.parts.empty()) return add_leaf(path, tree.json());
    for (std::size_t place = 0; place < tree.parts.size(); ++place) {
      add(tree.parts[place],
          tree.shape == JsonTree::Shape::list
              ? fmt::format("{}[{}]", path, place)
              : fmt::format("{}{}{}", path, path.empty() ? "" : ".", abridged(tree.names[place])));
    }
  }

  std::vector<Leaf> finish() {
    if (others_ != 0) leaves_.push_back({"…", fmt::format("{} more", others_), digest_of_others_});
    return std::move(leaves_);
  }

 private:
  void add_leaf(const std::string& path, const std::string& json) {
    constexpr std::size_t kMostLeaves = 48;
    if (leaves_.size() < kMostLeaves) return leaves_.push_back({path, abridged(json), digest_of(json)});
    ++others_;
    // A sum does not depend on the order of the fields.
    digest_of_others_ += digest_of(json) * (std::hash<std::string>()(path) | 1U);
  }

  std::vector<Leaf> leaves_;
  std::size_t others_ = 0;
  std::uint64_t digest_of_others_ = 0;
};

}  // namespace

Difference difference_between(std::string_view left_json, std::string_view right_json) {
  TreeComparer comparer;
  comparer.compare(JsonTree::of(left_json), JsonTree::of(right_json));
  return std::move(comparer.found);
}

std::string difference_text(const Difference& difference, std::string_view between) {
  const auto shown = [](std::string_view json) { return json.empty() ? "(absent)" : json; };
  std::string text;
  for (const FieldDifference& field : difference.fields) {
    text += fmt::format("{}{}{}{}{}{}", text.empty() ? "" : ", ", field.path, field.path.empty() ? "" : " ",
                        shown(field.left), between, shown(field.right));
  }
  return difference.more == 0 ? text : fmt::format("{}, and {} more", text, difference.more);
}

std::string lasting_name_in(std::string_view path) {
  std::string_view last;
  for (std::size_t first = 0; first < path.size();) {
    const std::size_t end = std::min(path.find_first_of(".[", first), path.size());
    const std::string_view name = path.substr(first, end - first);
    if (!name.empty() && name.find_first_of("0123456789") == std::string_view::npos) last = name;
    first = end + 1;
  }
  return std::string(last);
}

std::string abridged(std::string_view json, std::size_t most_bytes) { return excerpt(json, 0, most_bytes); }

std::vector<Leaf> leaves_of(std::string_view json) {
  LeafLister lister;
  lister.add(JsonTree::of(json), "");
  return lister.finish();
}

}  // namespace hindsight::replay::ticks
