#include "storage/tree/merkle.hpp"

#include <gmock/gmock.h>
#include <simdjson.h>

#include <filesystem>
#include <map>

#include "storage/audit/checkpoint.hpp"
#include "tests/support/fixtures.hpp"

namespace hindsight::storage::merkle {
namespace {

TEST(Merkle, EveryProofOfASmallTreeHoldsAndNoAlteredOneDoes) {
  std::map<std::pair<unsigned, std::uint64_t>, Hash> nodes;
  const NodeLookup lookup = [&nodes](unsigned level, std::uint64_t index) {
    return nodes.at({level, index});
  };
  Frontier tree;
  std::vector<Hash> roots{tree.root()};
  for (std::uint64_t size = 1; size <= 35; ++size) {
    unsigned level = 0;
    for (const Hash& node : tree.append(leaf_hash(std::to_string(size)))) {
      nodes[{level, (size - 1) >> level}] = node;
      ++level;
    }
    roots.push_back(tree.root());
    EXPECT_EQ(Frontier(size, lookup).root(), tree.root());
    for (std::uint64_t index = 0; index < size; ++index) {
      const std::vector<Hash> path = inclusion_proof(index, size, lookup);
      EXPECT_TRUE(verify_inclusion(index, size, lookup(0, index), path, tree.root()));
      EXPECT_FALSE(verify_inclusion(index, size, leaf_hash("other"), path, tree.root()));
      const std::vector<Hash> growth = consistency_proof(index + 1, size, lookup);
      EXPECT_TRUE(verify_consistency(index + 1, size, roots[index + 1], tree.root(), growth));
      EXPECT_FALSE(verify_consistency(index + 1, size, roots[index], tree.root(), growth));
    }
  }
}

// The cases of github.com/transparency-dev/merkle, in a folder that MERKLE_VECTORS names.
TEST(Merkle, AgreesWithThePublishedVectors) {
  const char* named = std::getenv("MERKLE_VECTORS");
  const std::string folder = named != nullptr ? named : HINDSIGHT_SOURCE_DIR "/../shared/merkle-vectors";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "the vectors are not here";
  int cases = 0;
  for (const std::string kind : {"inclusion", "consistency"}) {
    const std::string text = test::read_file(std::filesystem::path(folder) / (kind + ".jsonl"));
    for (const auto& [number, line] : numbered_lines(text)) {
      simdjson::dom::parser parser;
      const simdjson::dom::element vector = parser.parse(std::string(line));
      // Our types cannot hold a hash of another length. One in a path is refused; a root stands for itself.
      bool well_formed = true;
      const auto hash = [](std::string_view base64) { return parse_hash(base64).value_or(sha256({base64})); };
      std::vector<Hash> proof;
      if (!vector["proof"].is_null()) {
        for (const std::string_view node : vector["proof"]) {
          well_formed = well_formed && parse_hash(node);
          proof.push_back(hash(node));
        }
      }
      if (kind == "inclusion") well_formed = well_formed && parse_hash(vector["leafHash"]);
      const bool holds = kind == "inclusion"
                             ? verify_inclusion(vector["leafIdx"], vector["treeSize"],
                                                hash(vector["leafHash"]), proof, hash(vector["root"]))
                             : verify_consistency(vector["size1"], vector["size2"], hash(vector["root1"]),
                                                  hash(vector["root2"]), proof);
      EXPECT_EQ(well_formed && holds, !static_cast<bool>(vector["wantErr"]))
          << kind << ":" << number << " " << line;
      ++cases;
    }
  }
  EXPECT_EQ(cases, 196);
}

}  // namespace
}  // namespace hindsight::storage::merkle
