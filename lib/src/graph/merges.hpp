#pragma once

// A forest's edges as the merges of single-linkage clustering.

#include "exec/arrays.hpp"
#include "exec/edge_checks.hpp"
#include "unspool/detail/phase.hpp"
#include "unspool/spanning_forest.hpp"

namespace unspool::detail {

/// The places in `forest.edges`, by (weight, position).
template <class Exec, Number Weight>
Buffer<EdgeId> merge_order(const Exec& exec, const EdgeView<Weight>& graph, const Forest<Weight>& forest) {
  using Key = KeyOf<Weight>;
  const Phase phase(exec, "sort the forest", {.streamed = forest.edges.size() * (8 + sizeof(Key))});
  const WeightKeys<Key> key_of(graph.weight, forest.maximum);
  const EdgeId* edge = forest.edges.data();
  auto order =
      tabulate<EdgeId>(exec, forest.edges.size(), [=] UNSPOOL_KERNEL(std::size_t i) { return static_cast<EdgeId>(i); });
  auto keys = tabulate<Key>(exec, order.size(), [=] UNSPOOL_KERNEL(std::size_t i) { return key_of[edge[i]]; });
  sort_by_key(exec, keys, order, 8 * sizeof(Key));
  return order;
}

/// The graph of just these edges, unweighted.
template <class Exec>
Edges<std::int32_t> subgraph(const Exec& exec, Topology graph, std::span<const EdgeId> edges) {
  return {graph.vertices,
          tabulate<Vertex>(exec, edges.size(), [=] UNSPOOL_KERNEL(std::size_t i) { return graph.source[edges[i]]; }),
          tabulate<Vertex>(exec, edges.size(), [=] UNSPOOL_KERNEL(std::size_t i) { return graph.target[edges[i]]; }),
          {}};
}

/// Refuses a forest that cannot be this graph's.
template <class Exec, Number Weight>
void check_forest(const Exec& exec, const EdgeView<Weight>& graph, const Forest<Weight>& forest) {
  check_shape(graph);
  const std::size_t size = forest.edges.size();
  if (size + forest.components != graph.vertices ||
      (size > 0 && read(exec, forest.edges.data() + size - 1) >= graph.size())) {
    throw Error("the forest is not that of this graph");
  }
}

}  // namespace unspool::detail
