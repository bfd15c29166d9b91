#pragma once

// Runs Boruvka's rounds on a forest, to find where each edge lies in its dendrogram. An edge belongs to the first
// component around it whose own lightest edge merges later.

#include "graph/boruvka.hpp"
#include "unspool/detail/scatter.hpp"

namespace unspool::detail {

/// A forest edge in the dendrogram. Components are named by their places among the labels of all rounds, so the
/// vertices come first.
struct alignas(16) Fork {
  std::uint32_t merge;
  std::uint32_t chain;   ///< the component that it belongs to
  std::uint32_t picker;  ///< a component whose lightest edge it is
  std::uint32_t rival;   ///< the other such, if it begins its chain; else `no_vertex`
};

struct Contraction {
  Buffer<Fork> forks;
  /// The first component of each round. After the last round, all are the end of the components.
  std::array<std::uint32_t, RoundCounts::most_rounds + 1> round_starts;
};

/// `order` has the edge of each merge. The edges stay in the graph's order, which keeps what locality it has.
template <class Exec>
Contraction contract_forest(const Exec& exec, Topology forest, std::span<const EdgeId> order) {
  const std::size_t count = forest.size();
  Phase phase(exec, "contract the forest", {8 * count, count, 4 * count});
  auto merges = exec.template allocate<std::int32_t>(count);
  std::int32_t* merge_of = merges.data();
  permute<std::int32_t>(
      exec, count,
      [=] UNSPOOL_KERNEL(std::size_t merge) { return std::pair<std::int32_t, std::int32_t>(order[merge], merge); },
      [=] UNSPOOL_KERNEL(std::size_t edge, std::int32_t merge) { merge_of[edge] = merge; });
  const InputEdges<std::uint32_t> input{
      forest.source.data(), forest.target.data(), {merges.view(), false}, count, static_cast<Vertex>(forest.vertices)};
  auto room = exec.template allocate<Edge>(count);
  Bitmap chosen = empty_bitmap(exec, count);
  Boruvka boruvka(exec, input, forest.vertices, room.data(), LockFree{chosen.data()});
  auto picks = exec.template allocate<EdgeId>(boruvka.labels().size());
  boruvka.record_picks(picks.data());
  boruvka.solve();
  room = {};

  phase.next("find chains", {.streamed = (12 + sizeof(Fork)) * count + 8 * forest.vertices});
  const std::uint32_t last = boruvka.rounds().back().offset;  // the last round's sole component picks nothing
  decltype(Contraction::round_starts) starts;
  starts.fill(last + 1);
  std::ranges::transform(boruvka.rounds(), starts.begin(), &Round::offset);
  const std::uint32_t* label = boruvka.labels().data();
  const EdgeId* lightest = picks.data();
  const auto fork_of = [=] UNSPOOL_KERNEL(std::size_t edge) {
    std::size_t round = 0;
    const auto around = [&](std::uint32_t component) { return starts[round] + (label[component] & ~settled); };
    std::uint32_t u = forest.source[edge];
    std::uint32_t v = forest.target[edge];
    for (++round; lightest[u] != edge && lightest[v] != edge; ++round) {
      u = around(u);
      v = around(v);
    }
    const std::int32_t merge = merge_of[edge];
    std::uint32_t chain = around(u);
    while (chain != last && lightest[chain] != no_edge && merge_of[lightest[chain]] < merge) {
      ++round;
      chain = around(chain);
    }
    return Fork{static_cast<std::uint32_t>(merge), chain, lightest[u] == edge ? u : v,
                lightest[u] == lightest[v] ? v : Vertex{no_vertex}};
  };
  return {tabulate<Fork, 1>(exec, count, fork_of), starts};
}

}  // namespace unspool::detail
