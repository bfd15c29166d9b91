#include "reference/partition.hpp"

#include <numeric>
#include <random>
#include <unspool/partition.hpp>

#include "reference/metis.hpp"
#include "support.hpp"

namespace unspool::test {
namespace {

using VertexWeights = std::vector<std::int64_t>;

template <Number Weight>
struct Outcome {
  std::vector<std::uint32_t> part;
  Sum<Weight> cut;
};

/// Partitions the graph, and checks all that is promised of the result.
template <class Exec, Number Weight>
Outcome<Weight> checked(const Exec& exec, const HostGraph<Weight>& graph, PartitionOptions options,
                        const VertexWeights& masses = {}) {
  INFO(graph.vertices, " vertices, ", options.parts, " parts, imbalance ", options.imbalance);
  const auto uploaded = exec.upload(masses);
  options.vertex_weights = uploaded.view();
  const auto result = partition_graph(exec, exec.upload(graph.view()), options);
  const auto part = exec.download(result.part);
  REQUIRE(part.size() == graph.vertices);

  const reference::Recount recount(graph.view(), masses, part, options.parts);
  CHECK(recount.cut.matches(result.cut));
  CHECK_SAME(exec.download(result.weight), recount.weight);
  CHECK(recount.is_balanced(options.imbalance));
  const double mean =
      std::reduce(recount.weight.begin(), recount.weight.end(), 0.0) / static_cast<double>(options.parts);
  CHECK(result.imbalance ==
        doctest::Approx(mean > 0 ? static_cast<double>(std::ranges::max(recount.weight)) / mean : 1));
  return {part, result.cut};
}

HostGraph<> unweighted(GraphShape shape, std::size_t vertices) {
  auto graph = make_graph({shape, vertices});
  graph.weight.clear();
  return graph;
}

/// Cliques of `size` in a ring, each tied to the next by one edge. Vertex v is in clique v % cliques.
template <Number Weight>
HostGraph<Weight> ring_of_cliques(Vertex cliques, Vertex size, Weight inside, Weight between) {
  HostGraph<Weight> graph{std::size_t{cliques} * size};
  for (Vertex u = 0; u < graph.vertices; ++u) {
    for (Vertex v = u + cliques; v < graph.vertices; v += cliques) graph.add(u, v, inside);
    if (u < cliques) graph.add(u, (u + 1) % cliques + cliques, between);
  }
  return graph;
}

TEST_SUITE_BEGIN("partition");

TEST_ON_EXECUTORS("every number of parts from 1 to the vertices is balanced") {
  const auto exec = make_executor<Exec>();
  const auto graph = unweighted(GraphShape::road, 36);
  for (std::size_t parts = 1; parts <= graph.vertices; ++parts) checked(exec, graph, {.parts = parts});
  const auto larger = unweighted(GraphShape::rmat, 3000);
  for (const std::size_t parts : {129, 1499, 2999, 3000}) checked(exec, larger, {.parts = parts});
}

TEST_ON_EXECUTORS("a planted partition is found, with weights of any type and size") {
  const auto exec = make_executor<Exec>();
  for_each_number([&]<class Weight>(Weight) {
    CHECK(checked(exec, ring_of_cliques<Weight>(8, 40, 3, 2), {.parts = 8}).cut == 16);
  });
  CHECK(checked(exec, ring_of_cliques<double>(4, 9, 0x1p1000, 0x1p-1000), {.parts = 4}).cut == 0x1p-998);
  CHECK(checked(exec, ring_of_cliques<double>(4, 9, 0x1p-1060, 0), {.parts = 4}).cut == 0);
  CHECK(checked(exec, ring_of_cliques<std::int64_t>(4, 9, INT64_MAX, 1), {.parts = 2}).cut == 2);
}

TEST_ON_EXECUTORS("the cut goes through the light edge") {
  HostGraph<> path{10'000};
  for (Vertex v = 1; v < path.vertices; ++v) path.add(v - 1, v, v == 5100 ? 1 : 1000);
  CHECK(checked(make_executor<Exec>(), path, {}).cut == 1);
}

TEST_ON_EXECUTORS("edges too heavy to cut do not hide the weights of the others") {
  const auto exec = make_executor<Exec>();
  auto grid = make_graph<std::int64_t>({.shape = GraphShape::grid, .vertices = 10'000, .weights = WeightShape::few});
  for (auto& weight : grid.weight) weight = weight % 2 == 0 ? 1 : 100;
  grid.weight[0] = 1000;
  const std::int64_t cut = checked(exec, grid, {}).cut;
  grid.weight[0] = std::int64_t{1} << 50;
  CHECK(checked(exec, grid, {}).cut < 2 * cut);
}

TEST_ON_EXECUTORS("stars, isolated vertices and disconnected graphs are balanced") {
  const auto exec = make_executor<Exec>();
  CHECK(checked(exec, unweighted(GraphShape::star, 20'000), {.parts = 4}).cut <= 20'000 - 5100);
  CHECK(checked(exec, HostGraph<>{10'000}, {.parts = 7}).cut == 0);
  CHECK(checked(exec, HostGraph<>{1, {0}, {0}, {-5}}, {.parts = 1}).cut == 0);
  CHECK(checked(exec, ring_of_cliques(1000, 5, 1, 0), {.parts = 10}).cut == 0);
}

TEST_ON_EXECUTORS("random multigraphs with random vertex weights are balanced") {
  const auto exec = make_executor<Exec>();
  std::mt19937_64 random(1);
  for (int round = 0; round < 24; ++round) {
    const std::size_t vertices = 400 + random() % (round % 4 == 0 ? 6000 : 300);
    auto graph = random_multigraph<float>(vertices, random() % (4 * vertices), round);
    for (float& weight : graph.weight) weight = std::abs(weight);
    VertexWeights masses(round % 3 == 0 ? 0 : vertices);
    for (auto& mass : masses) mass = static_cast<std::int64_t>(random() % 6) << (round % 3 == 1 ? 0 : 40);
    checked(exec, graph, {.parts = 2 + random() % 12, .imbalance = round % 3 < 2 && round % 2 == 0 ? 0 : 0.03}, masses);
  }
}

TEST_ON_EXECUTORS("lumpy vertices are packed, or the error says why not") {
  const auto exec = make_executor<Exec>();
  const auto path = unweighted(GraphShape::path, 5);
  checked(exec, path, {.imbalance = 0}, {3, 2, 2, 3, 2});
  checked(exec, path, {.parts = 5}, {0, 0, 0, 0, 0});
  checked(exec, unweighted(GraphShape::path, 9), {.parts = 3}, {25, 55, 47, 26, 16, 11, 34, 59, 27});
  CHECK_THROWS_WITH(checked(exec, path, {}, {1, 1, 9, 1, 1}), doctest::Contains("vertex 2 alone weighs 9"));
  CHECK_THROWS_WITH(checked(exec, path, {}, {4, 4, 4, 4, 4}), doctest::Contains("there is no way to pack"));

  VertexWeights evens(101);  // their half is odd
  std::ranges::generate(evens, [weight = 0]() mutable { return weight += 2; });
  CHECK_THROWS_WITH(checked(exec, unweighted(GraphShape::path, evens.size()), {.imbalance = 0}, evens),
                    doctest::Contains("a long search found no way"));
}

TEST_ON_EXECUTORS("lumpy vertices with no slack keep a small cut") {
  const auto exec = make_executor<Exec>();
  const auto grid = unweighted(GraphShape::grid, 10'000);
  const auto striped = [&](std::int64_t even, std::int64_t odd) {
    VertexWeights masses(grid.vertices, even);
    for (std::size_t v = 1; v < masses.size(); v += 2) masses[v] = odd;
    return masses;
  };
  // A straight cut has 100 edges, and tiles of 5 by 2 have 6,800.
  CHECK(checked(exec, grid, {.imbalance = 0}, striped(3, 5)).cut < 200);
  const Outcome tiles = checked(exec, grid, {.parts = 1000}, striped(2, 3));
  CHECK(tiles.cut < 8500);
  CHECK_SAME(tiles.part, checked(Cpu(1), grid, {.parts = 1000}, striped(2, 3)).part);
  checked(exec, grid, {.parts = 2000}, striped(3, 5));
}

TEST_CASE("a few lumpy vertices are packed whenever any assignment would do") {
  std::mt19937 random(3);
  constexpr int parts = 3;
  constexpr int assignments = 6561;  // of 8 vertices
  const auto path = unweighted(GraphShape::path, 8);
  for (int trial = 0; trial < 200; ++trial) {
    VertexWeights masses(path.vertices);
    std::ranges::generate(masses, [&] { return 1 + random() % 20; });
    const std::int64_t limit = (std::reduce(masses.begin(), masses.end()) + parts - 1) / parts;
    bool can_fit = false;
    for (int assignment = 0; assignment < assignments; ++assignment) {
      std::array<std::int64_t, parts> loads{};
      for (int digits = assignment; const std::int64_t mass : masses)
        loads.at(std::exchange(digits, digits / parts) % parts) += mass;
      can_fit = can_fit || std::ranges::max(loads) <= limit;
    }
    const auto pack = [&] { checked(Cpu(1), path, {.parts = parts, .imbalance = 0}, masses); };
    if (can_fit) {
      pack();
    } else {
      CHECK_THROWS_WITH(pack(), doctest::Contains("allow more imbalance"));
    }
  }
}

TEST_ON_EXECUTORS("a partition depends on the graph and the seed alone") {
  const auto exec = make_executor<Exec>();
  for (const auto& [shape, parts] :
       {std::pair{GraphShape::rmat, 5}, {GraphShape::local, 150}, {GraphShape::road, 16}}) {
    GraphRecipe recipe{shape, 12'000};
    PartitionOptions options{.parts = static_cast<std::size_t>(parts), .seed = 7};
    const auto expected = checked(Cpu(1), make_graph<double>(recipe), options).part;
    recipe.shuffle_edges = true;
    CHECK_SAME(checked(exec, make_graph<double>(recipe), options).part, expected);
    ++options.seed;
    if (shape == GraphShape::road) CHECK(checked(exec, make_graph<double>(recipe), options).part != expected);
  }
}

TEST_ON_EXECUTORS("cuts are as small as those of METIS") {
  const auto exec = make_executor<Exec>();
  double product = 1;
  for (const GraphShape shape : {GraphShape::grid, GraphShape::road, GraphShape::local}) {
    const auto graph = unweighted(shape, 20'000);
    const auto ratio = static_cast<double>(checked(exec, graph, {.parts = 16}).cut) /
                       static_cast<double>(reference::MetisGraph(graph.view()).partition(16).cut);
    CHECK(ratio < 1.25);
    product *= ratio;
  }
  CHECK(product <= 1);
}

TEST_ON_EXECUTORS("a partition refuses bad input") {
  const auto exec = make_executor<Exec>();
  const auto refusal = [&](const HostGraph<float>& graph, const VertexWeights& masses = {}) {
    return refused_at([&] { checked(exec, graph, {}, masses); });
  };
  CHECK(refusal({3, {0, 1}, {1, 2}, {1, -1}}) == 1);
  CHECK(refusal({3, {0, 1}, {1, 2}, {1, infinity<float>}}) == 1);
  CHECK(refusal({3, {0, 1}, {1, 2}, {1, not_a_number<float>}}) == 1);
  CHECK(refusal({3, {0, 1}, {1, 3}, {1, 1}}) == 1);
  CHECK(refusal({3}, {1, 1, -1}) == 2);

  const HostGraph<> three{3};
  CHECK_THROWS_WITH(checked(exec, three, {.parts = 0}), "cannot make 0 parts of 3 vertices");
  CHECK_THROWS_WITH(checked(exec, three, {.parts = 4}), "cannot make 4 parts of 3 vertices");
  CHECK_THROWS_AS(checked(exec, three, {.imbalance = not_a_number<double>}), Error);
  CHECK_THROWS_AS(checked(exec, three, {}, {1, 1}), Error);
  CHECK_THROWS_AS(checked(exec, three, {}, {INT64_MAX, INT64_MAX, 1}), Overflow);
  CHECK(exec.memory().bytes_in_use() == 0);
}

TEST_SUITE_END();

}  // namespace
}  // namespace unspool::test
