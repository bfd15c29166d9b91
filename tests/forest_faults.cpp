// Degenerate graphs, extreme weights and bad input.

#include <unspool/components.hpp>

#include "forest_checks.hpp"

namespace unspool::test {
namespace {

/// Sparse graphs and dense ones take different paths.
constexpr std::array<std::size_t, 2> vertex_counts{30'000, 1000};
constexpr std::size_t edge_count = 40'000;

template <Number Weight>
HostGraph<Weight> weighted_from(std::size_t vertices, std::size_t edges, const std::vector<Weight>& choices) {
  auto graph = random_multigraph<Weight>(vertices, edges, vertices);
  std::mt19937_64 random(edges);
  for (Weight& weight : graph.weight) weight = choices[random() % choices.size()];
  return graph;
}

TEST_SUITE_BEGIN("forest");

TEST_ON_EXECUTORS("graphs with no edges, or only loops") {
  const auto exec = make_executor<Exec>();
  for (const std::size_t vertices : {0, 1, 5000}) {
    check_both_forests(exec, HostGraph<>{vertices});
    auto loops = random_multigraph<double>(vertices, 20'000, 1);
    loops.target = loops.source;
    check_both_forests(exec, loops);
  }
}

TEST_ON_EXECUTORS("infinities are ordered, and -0 equals 0") {
  const auto exec = make_executor<Exec>();
  const auto check = [&]<class Real>(Real) {
    using Limits = std::numeric_limits<Real>;
    for (const std::size_t vertices : vertex_counts) {
      check_both_forests(exec, weighted_from<Real>(vertices, edge_count, {-0.0, 0.0}));
      check_both_forests(exec,
                         weighted_from<Real>(vertices, edge_count, {infinity<Real>, 1, -1, Limits::denorm_min(), 0}));
      check_both_forests(exec, weighted_from<Real>(vertices, edge_count, {-infinity<Real>, infinity<Real>}));
      check_both_forests(exec, weighted_from<Real>(vertices, edge_count, {infinity<Real>}));
    }
  };
  check(float{});
  check(double{});
}

TEST_ON_EXECUTORS("the total of the smallest reals is exact") {
  const auto exec = make_executor<Exec>();
  constexpr double least = std::numeric_limits<double>::denorm_min();
  CHECK(solve(exec, HostGraph<double>{4, {0, 1, 2}, {1, 2, 3}, {least, 7 * least, -3 * least}}).weight == 5 * least);
}

TEST_ON_EXECUTORS("the extreme integers are weights like any other") {
  const auto exec = make_executor<Exec>();
  for (const std::size_t vertices : vertex_counts) {
    check_both_forests(exec, weighted_from<std::int32_t>(vertices, edge_count, {INT32_MIN, -1, 0, INT32_MAX}));
    check_both_forests(exec, weighted_from<std::int32_t>(vertices, edge_count, {INT32_MAX}));
  }
  check_both_forests(exec, HostGraph<std::int64_t>{2, {0, 1, 0}, {1, 0, 1}, {INT64_MAX, INT64_MIN, 0}});
}

TEST_ON_EXECUTORS("only a total that does not fit overflows") {
  const auto exec = make_executor<Exec>();
  HostGraph<std::int64_t> path{5, {0, 1, 2, 3}, {1, 2, 3, 4}, {INT64_MAX, INT64_MAX, -INT64_MAX, 0}};
  CHECK(solve(exec, path).weight == INT64_MAX);
  path.weight.back() = 1;
  CHECK_THROWS_AS(solve(exec, path), Overflow);
  path.weight = {INT64_MIN, -1, 0, 0};
  CHECK_THROWS_AS(solve(exec, path), Overflow);
}

TEST_ON_EXECUTORS("the first endpoint out of range is named") {
  const auto exec = make_executor<Exec>();
  for (const std::size_t vertices : vertex_counts) {
    for (const Vertex stray : {static_cast<Vertex>(vertices), Vertex{1} << 31, no_vertex}) {
      for (const std::int64_t edge : {0, 12'345, 39'998}) {
        auto graph = random_multigraph(vertices, edge_count, 2);
        (edge % 2 == 0 ? graph.source : graph.target)[edge] = stray;
        graph.weight[edge] = INT32_MAX;
        CHECK(refused_at([&] { solve(exec, graph); }) == edge);
        graph.source.back() = graph.target.back() = stray;
        CHECK(refused_at([&] { solve(exec, graph, {.sync = Sync::stm}); }) == edge);
        CHECK(refused_at([&] { connected_components(exec, exec.upload(graph.view())); }) == edge);
      }
    }
  }
  CHECK(refused_at([&] { solve(exec, HostGraph<>{0, {0}, {0}, {1}}); }) == 0);
  CHECK(refused_at([&] { solve(exec, HostGraph<>{2, {0, 7}, {1, 7}, {1, 1}}); }) == 1);
}

TEST_ON_EXECUTORS("the first NaN is named") {
  const auto exec = make_executor<Exec>();
  for (const std::size_t vertices : vertex_counts) {
    auto floats = random_multigraph<float>(vertices, edge_count, 3);
    floats.weight[777] = floats.weight[30'000] = not_a_number<float>;
    CHECK(refused_at([&] { solve(exec, floats); }) == 777);
    auto doubles = random_multigraph<double>(vertices, edge_count, 3);
    doubles.weight.back() = -not_a_number<double>;
    doubles.source.back() = doubles.target.back();
    CHECK(refused_at([&] { solve(exec, doubles, {.maximum = true}); }) == edge_count - 1);
  }
}

TEST_ON_EXECUTORS("arrays of different lengths are refused") {
  const auto exec = make_executor<Exec>();
  CHECK_THROWS_AS(solve(exec, HostGraph<>{3, {0, 1}, {1}, {1, 1}}), Error);
  CHECK_THROWS_AS(solve(exec, HostGraph<>{3, {0, 1}, {1, 2}, {1}}), Error);
  CHECK_THROWS_AS(solve(exec, HostGraph<>{max_vertices + 1}), Error);
}

TEST_ON_EXECUTORS("bad CSR offsets and neighbours are refused") {
  const auto exec = make_executor<Exec>();
  const auto solve_csr = [&](const std::vector<EdgeId>& offsets, const std::vector<Vertex>& neighbours,
                             bool symmetric) {
    return minimum_spanning_forest(
        exec, CsrView<float>{exec.upload(offsets).view(), exec.upload(neighbours).view(), {}, symmetric});
  };
  for (const bool symmetric : {false, true}) {
    CHECK(solve_csr({0, 1, 3, 4}, {1, 0, 2, 1}, symmetric).weight == 2);
    CHECK(refused_at([&] { solve_csr({0, 1, 3, 4}, {1, 0, 3, 1}, symmetric); }) == 2);
    CHECK_THROWS_AS(solve_csr({0, 3, 1, 4}, {1, 0, 2, 1}, symmetric), InvalidInput);
    CHECK_THROWS_AS(solve_csr({0, 1, 3, 9}, {1, 0, 2, 1}, symmetric), InvalidInput);
    CHECK_THROWS_AS(solve_csr({1, 1, 3, 4}, {1, 0, 2, 1}, symmetric), InvalidInput);
    CHECK_THROWS_AS(solve_csr({}, {1}, symmetric), Error);
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace unspool::test
