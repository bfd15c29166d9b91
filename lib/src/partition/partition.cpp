// The door of the partitioner: checks the input, turns the edge list into a Network, and weighs the result.

#include "unspool/partition.hpp"

#include <cfloat>
#include <cmath>

#include "exec/edge_checks.hpp"
#include "graph/total_weight.hpp"
#include "partition/edge_weights.hpp"
#include "partition/multilevel.hpp"
#include "partition/network_builder.hpp"
#include "unspool/detail/phase.hpp"

namespace unspool {
namespace detail {

template <class Exec>
Buffer<Mass> checked_masses(const Exec& exec, std::size_t vertices, std::span<const Mass> given) {
  if (!given.empty()) check_same_size("vertex weights", given.size(), "vertices", vertices);
  const std::size_t bad = find_first(exec, given.size(), [=] UNSPOOL_KERNEL(std::size_t v) { return given[v] < 0; });
  if (bad < given.size()) throw InvalidInput("vertex " + std::to_string(bad) + " has a negative weight", bad);
  return tabulate<Mass>(exec, vertices, [=] UNSPOOL_KERNEL(std::size_t v) { return weight_at(given, v); });
}

template <class Exec>
Goal goal_of(const Exec& exec, std::span<const Mass> mass, const PartitionOptions& options) {
  using std::to_string;
  if (options.parts < 1 || options.parts > mass.size()) {
    throw Error("cannot make " + to_string(options.parts) + " parts of " + to_string(mass.size()) + " vertices");
  }
  if (!(options.imbalance >= 0)) throw Error("the imbalance must be 0 or more");
  const Int128 sum =
      reduce(exec, mass.size(), Int128{0}, [=] UNSPOOL_KERNEL(std::size_t v) -> Int128 { return mass[v]; }, Plus{});
  if (sum >= Int128{1} << 62) throw Overflow("the vertices weigh 2^62 or more together");

  const auto total = static_cast<Mass>(sum);
  const auto parts = static_cast<Mass>(options.parts);
  // The slack is rounded as a decimal would be, so that 3% of 100 is 3.
  const double slack =
      std::min(options.imbalance, static_cast<double>(parts - 1)) * (1 + 1e-15) * static_cast<double>(total);
  const auto with_slack = static_cast<Mass>(std::min<Int128>((sum + static_cast<Int128>(slack)) / parts, total));
  const Mass limit = std::max(ceil_div(total, parts), with_slack);
  const std::size_t heavy =
      find_first(exec, mass.size(), [=] UNSPOOL_KERNEL(std::size_t v) { return mass[v] > limit; });
  if (heavy < mass.size()) {
    throw InvalidInput("vertex " + to_string(heavy) + " alone weighs " + to_string(read(exec, &mass[heavy])) +
                           ", and a part may weigh " + to_string(limit) +
                           ": allow more imbalance, or ask for fewer parts",
                       heavy);
  }
  return {options.parts, total, limit, mix(options.seed)};
}

template <class Exec>
Network network_of(const Exec& exec, EdgeView<std::int32_t> edges, Buffer<Mass> masses) {
  const Phase phase(exec, "gather rows", {.streamed = edges.size() * (12 + 2 * sizeof(Neighbour))});
  const auto counts = [=]
      UNSPOOL_KERNEL(std::size_t e) { return edges.source[e] != edges.target[e] && weight_at(edges.weight, e) > 0; };
  auto degrees = filled<std::uint32_t>(exec, edges.vertices + 1, 0);
  std::uint32_t* degree = degrees.data();
  for_each(exec, edges.size(), [=] UNSPOOL_KERNEL(std::size_t e) {
    if (!counts(e)) return;
    atomic_add(degree + edges.source[e], 1);
    atomic_add(degree + edges.target[e], 1);
  });
  NetworkBuilder builder(exec, std::move(degrees));
  const ArcTable table = builder.table();
  for_each(exec, edges.size(), [=] UNSPOOL_KERNEL(std::size_t e) {
    if (!counts(e)) return;
    table.add(edges.source[e], {edges.target[e], weight_at(edges.weight, e)});
    table.add(edges.target[e], {edges.source[e], weight_at(edges.weight, e)});
  });
  return builder.finish(exec, std::move(masses));
}

template <class Exec>
Buffer<EdgeId> cut_edges(const Exec& exec, Topology edges, const Part* part) {
  return select_indices<EdgeId>(
      exec, edges.size(), [=] UNSPOOL_KERNEL(std::size_t e) { return part[edges.source[e]] != part[edges.target[e]]; });
}

template <class Exec>
double imbalance_of(const Exec& exec, const Mass* load, Goal goal) {
  const Mass heaviest =
      reduce(exec, goal.parts, Mass{0}, [=] UNSPOOL_KERNEL(std::size_t p) { return load[p]; }, Greatest{});
  return goal.total == 0
             ? 1
             : static_cast<double>(heaviest) * static_cast<double>(goal.parts) / static_cast<double>(goal.total);
}

template <Number Weight>
struct Attempt {
  Partition<Weight> result;
  double heaviest_cut_edge;
};

template <class Exec, Number Weight>
Attempt<Weight> attempt(const Exec& exec, CappedWeight<Weight> weight, int scale, std::span<const Mass> masses,
                        Goal goal) {
  const EdgeView<Weight>& edges = weight.edges;
  const Network graph = network_of(exec, {edges, scaled_weights(exec, weight, scale).view()},
                                   checked_masses(exec, edges.vertices, masses));
  Division division = divide(exec, graph, goal);

  const Phase phase(exec, "weigh the cut", {.streamed = 2 * edges.source.size_bytes()});
  const auto cut = cut_edges(exec, edges, division.part.data());
  const double imbalance = imbalance_of(exec, division.load.data(), goal);
  const Sum<Weight> total = total_weight(exec, edges.weight, cut.data(), cut.size()).sum;
  return {{std::move(division.part), std::move(division.load), total, imbalance},
          heaviest_of(exec, edges.weight, cut.view())};
}

}  // namespace detail

template <Executor Exec, Number Weight>
Partition<Weight> partition_graph(const Exec& exec, const EdgeView<Weight>& edges, const PartitionOptions& options) {
  using namespace detail;
  check_shape(edges);
  check_size("vertices to partition", edges.vertices, max_partition_vertices);
  check_size("edges to partition", edges.size(), max_partition_edges);
  const Goal goal = goal_of(exec, checked_masses(exec, edges.vertices, options.vertex_weights).view(), options);
  check_weights(exec, edges);
  if (goal.parts == 1) return {filled<Part>(exec, edges.vertices, 0), exec.upload(std::array{goal.total})};

  const CappedWeight<Weight> whole{edges, DBL_MAX};
  const int scale = scale_of(exec, whole);
  Attempt<Weight> first = attempt(exec, whole, scale, options.vertex_weights, goal);

  // Edges far too heavy to cut may have left the others too few bits. With those capped, the search sees them better.
  const bool blurred = first.heaviest_cut_edge > 0 && std::ldexp(first.heaviest_cut_edge, scale) < 1024;
  const CappedWeight<Weight> capped{edges, 16 * first.heaviest_cut_edge};
  const int finer = blurred ? scale_of(exec, capped) : scale;
  if (finer < scale + 2) return std::move(first.result);
  Attempt<Weight> second = attempt(exec, capped, finer, options.vertex_weights, goal);
  return std::move(second.result.cut < first.result.cut ? second : first).result;
}

#define UNSPOOL_INSTANTIATE(T) \
  template Partition<T> partition_graph(const Target&, const EdgeView<T>&, const PartitionOptions&);
UNSPOOL_FOR_EACH_NUMBER(UNSPOOL_INSTANTIATE)

}  // namespace unspool
