// Flat single-linkage clusters: the components of the first merges.

#include "unspool/cluster.hpp"

#include "exec/bitmap.hpp"
#include "graph/merges.hpp"

namespace unspool {
namespace detail {

/// The clusters after the merges at these places in the forest.
template <class Exec>
Components clusters_after(const Exec& exec, Topology graph, std::span<const EdgeId> forest, Buffer<EdgeId> places) {
  EdgeId* merge = places.data();
  for_each<4>(
      exec, places.size(), [=] UNSPOOL_KERNEL(std::size_t i) { return forest[merge[i]]; }, StoreIn<EdgeId>{merge});
  return connected_components(exec, subgraph(exec, graph, places.view()));
}

}  // namespace detail

template <Executor Exec, Number Weight>
Components cluster_by_count(const Exec& exec, const EdgeView<Weight>& edges, const Forest<Weight>& forest,
                            std::size_t clusters) {
  detail::check_forest(exec, edges, forest);
  if (clusters < 1 || clusters > edges.vertices) {
    throw Error("cannot make " + std::to_string(clusters) + " clusters of " + std::to_string(edges.vertices) +
                " vertices");
  }
  if (clusters <= forest.components)
    return connected_components(exec, detail::subgraph(exec, edges, forest.edges.view()));
  Buffer<EdgeId> merges = detail::merge_order(exec, edges, forest);
  merges.truncate(edges.vertices - clusters);
  return detail::clusters_after(exec, edges, forest.edges.view(), std::move(merges));
}

template <Executor Exec, Number Weight>
Components cluster_by_threshold(const Exec& exec, const EdgeView<Weight>& edges, const Forest<Weight>& forest,
                                Sum<Weight> threshold) {
  using namespace detail;
  check_forest(exec, edges, forest);
  if (is_nan(threshold)) throw Error("the threshold is NaN");
  const std::span<const Weight> weights = edges.weight;
  const EdgeId* edge = forest.edges.data();
  const bool maximum = forest.maximum;
  auto merges = select_indices<EdgeId>(exec, forest.edges.size(), [=] UNSPOOL_KERNEL(std::size_t i) {
    const Sum<Weight> weight = weight_at(weights, edge[i]);
    return maximum ? weight >= threshold : weight <= threshold;
  });
  return clusters_after(exec, edges, forest.edges.view(), std::move(merges));
}

#define UNSPOOL_INSTANTIATE(T)                                                                            \
  template Components cluster_by_count(const Target&, const EdgeView<T>&, const Forest<T>&, std::size_t); \
  template Components cluster_by_threshold(const Target&, const EdgeView<T>&, const Forest<T>&, Sum<T>);
UNSPOOL_FOR_EACH_NUMBER(UNSPOOL_INSTANTIATE)

}  // namespace unspool
