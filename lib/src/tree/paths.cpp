// Queries about pairs of vertices. Between two vertices in preorder, the shallowest is a child of their lowest common
// ancestor (Bender and Farach-Colton). A path is then climbed by skew-binary jumps (Myers), one a vertex.

#include <bit>

#include "exec/chains.hpp"
#include "tree/narrow_sums.hpp"
#include "tree/range_fold.hpp"
#include "unspool/detail/phase.hpp"

namespace unspool {
namespace detail {

/// The jump from this depth covers 2^order - 1 edges: the last term when the depth is written greedily in such numbers.
UNSPOOL_HD inline std::uint8_t jump_order(std::uint32_t depth) {
  int order = 0;
  for (; depth > 0; depth -= (1U << order) - 1) order = highest_bit(depth + 1);
  return static_cast<std::uint8_t>(order);
}

/// A path from some vertex up to `top`.
template <Number Weight>
struct Climb {
  WideSum<Weight> distance;
  Weight greatest;
  EdgeId heaviest;
  Vertex top;
  std::uint32_t edges;

  UNSPOOL_HD static Climb at(Vertex vertex) { return {0, 0, no_edge, vertex, 0}; }

  UNSPOOL_HD Climb operator+(const Climb& above) const {
    const bool heavier = above.edges > 0 && (edges == 0 || greatest < above.greatest ||
                                             (greatest == above.greatest && heaviest < above.heaviest));
    return {Add{}(distance, above.distance), heavier ? above.greatest : greatest, heavier ? above.heaviest : heaviest,
            above.top, edges + above.edges};
  }
};

/// The two ways up from a vertex, side by side so that one random read brings both.
template <Number Weight>
struct Rung {
  Climb<Weight> jump;
  Weight weight;
  EdgeId edge;
  Vertex parent;

  [[nodiscard]] UNSPOOL_HD Climb<Weight> step() const { return {weight, weight, edge, parent, 1}; }
};

/// A jump is a step and two jumps of the order below.
template <class Exec, Number Weight>
Buffer<Rung<Weight>> build_rungs(const Exec& exec, const RootedForest& forest, std::span<const Weight> weights) {
  const std::size_t vertices = forest.parent.size();
  const Phase phase(exec, "build jumps", {.streamed = (12 + sizeof(Rung<Weight>)) * vertices});
  const Vertex* parent = forest.parent.data();
  const EdgeId* edge = forest.parent_edge.data();
  const std::uint32_t* depth = forest.depth.data();
  auto rungs = tabulate<Rung<Weight>, 2>(exec, vertices, [=] UNSPOOL_KERNEL(std::size_t v) {
    Rung<Weight> rung{{}, edge[v] == no_edge ? Weight{0} : weight_at(weights, edge[v]), edge[v], parent[v]};
    rung.jump = rung.step();
    return rung;
  });
  const auto orders =
      tabulate<std::uint8_t>(exec, vertices, [=] UNSPOOL_KERNEL(std::size_t v) { return jump_order(depth[v]); });
  const std::uint8_t* order_of = orders.data();
  Rung<Weight>* rung = rungs.data();
  for (int order = 2; (std::size_t{1} << order) - 1 <= forest.height; ++order) {
    for_each(exec, vertices, [=] UNSPOOL_KERNEL(std::size_t v) {
      if (order_of[v] != order) return;
      const Climb<Weight> half = rung[v].step() + rung[parent[v]].jump;
      rung[v].jump = half + rung[half.top].jump;
    });
  }
  return rungs;
}

/// The climbs from both ends of a path to their ancestor, one after the other.
template <Number Weight>
struct TwoClimbs {
  Climb<Weight> path;
  WideSum<Weight> first_distance;  ///< kept apart, so that a real sum is the same from either end
  Vertex second;
  std::uint32_t first_edges;
  std::uint32_t all_edges;

  [[nodiscard]] UNSPOOL_HD TwoClimbs after(const Rung<Weight>& rung) const {
    const std::uint32_t left = (path.edges < first_edges ? first_edges : all_edges) - path.edges;
    TwoClimbs next = *this;
    next.path = path + (rung.jump.edges <= left ? rung.jump : rung.step());
    if (next.path.edges == first_edges) {
      next.first_distance = next.path.distance;
      next.path.distance = 0;
      next.path.top = second;
    }
    return next;
  }
};

}  // namespace detail

template <Executor Exec>
Buffer<Vertex> lowest_common_ancestors(const Exec& exec, const RootedForest& forest, VertexPairs pairs) {
  using namespace detail;
  const std::size_t vertices = forest.parent.size();
  const std::size_t count = pairs.first.size();
  check_same_size("second vertices", pairs.second.size(), "first ones", count);
  const std::size_t bad = find_first(
      exec, count, [=] UNSPOOL_KERNEL(std::size_t i) { return std::max(pairs.first[i], pairs.second[i]) >= vertices; });
  if (bad < count) {
    throw InvalidInput("pair " + std::to_string(bad) + " has a vertex that is out of range for " +
                           std::to_string(vertices) + " vertices",
                       bad);
  }

  const Phase phase(exec, "find ancestors", {20 * vertices + 12 * count, 4 * count, 8 * vertices});
  const Vertex* parent = forest.parent.data();
  const std::uint32_t* depth = forest.depth.data();
  const std::uint32_t* preorder = forest.preorder.data();
  const auto depth_and_parent = [=]
      UNSPOOL_KERNEL(std::size_t v) { return std::uint64_t{depth[v]} << 32 | (depth[v] == 0 ? no_vertex : parent[v]); };
  const auto table =
      tabulate_in_preorder<std::uint64_t, std::uint64_t>(exec, forest, depth_and_parent, Least{}, UINT64_MAX);
  const auto shallowest = table.folds;
  auto ancestors = exec.template allocate<Vertex>(count);
  Vertex* ancestor = ancestors.data();
  using Fold = RangeFolds<std::uint64_t, Least>::Fold;
  const auto start = [=] UNSPOOL_KERNEL(std::size_t i) {
    const std::uint32_t a = preorder[pairs.first[i]];
    const std::uint32_t b = preorder[pairs.second[i]];
    return shallowest.start(std::min(a, b) + 1, std::max(a, b));
  };
  for_each_chain(
      exec, count, start, [] UNSPOOL_KERNEL(std::size_t, const Fold& fold) { return fold.spans_groups(); },
      [=] UNSPOOL_KERNEL(const Fold& fold) { return shallowest.rise(fold); },
      [=] UNSPOOL_KERNEL(std::size_t i, const Fold& fold) {
        ancestor[i] = pairs.first[i] == pairs.second[i] ? pairs.first[i] : static_cast<Vertex>(shallowest.finish(fold));
      });
  return ancestors;
}

template <Executor Exec, Number Weight>
Paths<Weight> paths_between(const Exec& exec, const RootedForest& forest, std::span<const Weight> edge_weights,
                            VertexPairs pairs) {
  using namespace detail;
  check_edge_weights(exec, forest, edge_weights);
  Paths<Weight> paths{.ancestor = lowest_common_ancestors(exec, forest, pairs),
                      .heaviest = exec.template allocate<EdgeId>(pairs.first.size())};
  const std::size_t count = pairs.first.size();
  const auto rungs = build_rungs(exec, forest, edge_weights);

  const Phase phase(exec, "climb", {24 * count, 2 * count, rungs.view().size_bytes()});
  auto distances = exec.template allocate<WideSum<Weight>>(count);
  const Rung<Weight>* rung = rungs.data();
  const std::uint32_t* depth = forest.depth.data();
  const Vertex* ancestor = paths.ancestor.data();
  EdgeId* heaviest = paths.heaviest.data();
  WideSum<Weight>* distance = distances.data();
  using State = TwoClimbs<Weight>;
  const auto start = [=] UNSPOOL_KERNEL(std::size_t i) {
    const auto edges_from = [&](Vertex end) { return ancestor[i] == no_vertex ? 0 : depth[end] - depth[ancestor[i]]; };
    const std::uint32_t first_edges = edges_from(pairs.first[i]);
    return State{Climb<Weight>::at(first_edges > 0 ? pairs.first[i] : pairs.second[i]), 0, pairs.second[i], first_edges,
                 first_edges + edges_from(pairs.second[i])};
  };
  for_each_chain(
      exec, count, start,
      [] UNSPOOL_KERNEL(std::size_t, const State& state) { return state.path.edges < state.all_edges; },
      [=] UNSPOOL_KERNEL(const State& state) { return state.after(rung[state.path.top]); },
      [=] UNSPOOL_KERNEL(std::size_t i, const State& state) {
        heaviest[i] = state.path.heaviest;
        distance[i] = Add{}(state.first_distance, state.path.distance);
      });
  paths.distance = narrow_sums<Weight>(exec, count, "pair", [=] UNSPOOL_KERNEL(std::size_t i) { return distance[i]; });
  return paths;
}

template Buffer<Vertex> lowest_common_ancestors(const Target&, const RootedForest&, VertexPairs);
#define UNSPOOL_INSTANTIATE(T) \
  template Paths<T> paths_between(const Target&, const RootedForest&, std::span<const T>, VertexPairs);
UNSPOOL_FOR_EACH_NUMBER(UNSPOOL_INSTANTIATE)

}  // namespace unspool
