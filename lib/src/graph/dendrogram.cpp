// The single-linkage dendrogram by tree contraction, after PANDORA (Sao, Prokopenko and Lebrun-Grandie). The edges that
// belong to one component of Boruvka's rounds form a chain of the dendrogram, in merge order, which hangs from that
// component's lightest edge. One sort gathers the chains, and a prefix sum for each round gives the clusters' sizes.

#include "exec/search_sorted.hpp"
#include "graph/forks.hpp"
#include "graph/merges.hpp"
#include "unspool/cluster.hpp"

namespace unspool {
namespace detail {

struct Cluster {
  std::uint32_t id;
  std::uint32_t size;
};

struct Chain {
  std::uint32_t start;  ///< the place of its first row
  Cluster top;
};

struct Row {
  std::uint32_t first;
  std::uint32_t second;
  std::uint32_t size;
};

struct alignas(16) NumberedRow {
  std::uint32_t merge;
  Row row;
};

/// The rows, chain by chain. A row joins the one below it in its chain to the top of a chain of an earlier round.
template <class Exec>
Buffer<NumberedRow> link_chains(const Exec& exec, const Contraction& contraction, std::span<const EdgeId> order) {
  const std::size_t count = order.size();
  const auto round_starts = contraction.round_starts;
  const std::size_t vertices = round_starts[1];
  const Fork* fork = contraction.forks.data();
  Phase phase(exec, "gather chains", {12 * count, count, sizeof(Fork) * count});
  auto keys = tabulate<std::uint32_t>(exec, count, [=] UNSPOOL_KERNEL(std::size_t i) { return fork[order[i]].chain; });
  auto edges = tabulate<EdgeId>(exec, count, [=] UNSPOOL_KERNEL(std::size_t i) { return order[i]; });
  sort_by_key(exec, keys, edges, std::bit_width(round_starts.back()));
  const std::uint32_t* key = keys.data();
  const EdgeId* edge = edges.data();
  const auto first_rows =
      exec.download(tabulate<std::size_t>(exec, round_starts.size(), [=] UNSPOOL_KERNEL(std::size_t r) {
        return bisect(0, count, [&](std::size_t i) { return key[i] < round_starts[r]; });
      }));

  phase.next("link chains", {(8 + 2 * sizeof(NumberedRow)) * count, count, sizeof(Fork) * count});
  auto chains = exec.template allocate<Chain>(round_starts.back() - vertices);
  auto rows = exec.template allocate<NumberedRow>(count);
  auto sums = exec.template allocate<std::uint32_t>(count);
  Chain* chain = chains.data();
  NumberedRow* numbered = rows.data();
  std::uint32_t* sum = sums.data();
  for (std::size_t round = 1; first_rows[round] < count; ++round) {
    const std::size_t begin = first_rows[round];
    const std::size_t size = first_rows[round + 1] - begin;
    const auto join = [=] UNSPOOL_KERNEL(std::size_t k, const Fork& own) {
      const std::size_t i = begin + k;
      const auto top_of = [&](std::uint32_t c) { return c < vertices ? Cluster{c, 1} : chain[c - vertices].top; };
      const bool is_first = own.rival != no_vertex;
      const Cluster a = top_of(own.picker);
      const Cluster b =
          is_first ? top_of(own.rival) : Cluster{static_cast<std::uint32_t>(vertices + fork[edge[i - 1]].merge), 0};
      if (is_first) chain[own.chain - vertices].start = i;
      numbered[i] = {own.merge, {std::min(a.id, b.id), std::max(a.id, b.id), sum[i] = a.size + b.size}};
    };
    for_each<4>(exec, size, [=] UNSPOOL_KERNEL(std::size_t k) { return fork[edge[begin + k]]; }, join);
    exclusive_sum(exec, sums.span().subspan(begin, size));
    for_each(exec, size, [=] UNSPOOL_KERNEL(std::size_t k) {
      const std::size_t i = begin + k;
      Chain& own = chain[key[i] - vertices];
      numbered[i].row.size += sum[i] - sum[own.start];
      if (k + 1 == size || key[i + 1] != key[i])
        own.top = {static_cast<std::uint32_t>(vertices + numbered[i].merge), numbered[i].row.size};
    });
  }
  return rows;
}

struct Linkage {
  Buffer<std::uint32_t> first;
  Buffer<std::uint32_t> second;
  Buffer<std::uint32_t> size;
};

template <class Exec>
Linkage link_clusters(const Exec& exec, Topology forest, std::span<const EdgeId> order) {
  if (order.empty()) return {};
  const Buffer<NumberedRow> rows = link_chains(exec, contract_forest(exec, forest, order), order);

  const Phase phase(exec, "order the rows",
                    {(sizeof(NumberedRow) + sizeof(Row)) * rows.size(), rows.size(), sizeof(Row) * rows.size()});
  const auto column = [&] { return exec.template allocate<std::uint32_t>(rows.size()); };
  Linkage linkage{column(), column(), column()};
  const NumberedRow* numbered = rows.data();
  std::uint32_t* first = linkage.first.data();
  std::uint32_t* second = linkage.second.data();
  std::uint32_t* size = linkage.size.data();
  permute<Row>(
      exec, rows.size(),
      [=] UNSPOOL_KERNEL(std::size_t i) { return std::pair<std::int32_t, Row>(numbered[i].merge, numbered[i].row); },
      [=] UNSPOOL_KERNEL(std::size_t merge, const Row& row) {
        first[merge] = row.first;
        second[merge] = row.second;
        size[merge] = row.size;
      });
  return linkage;
}

}  // namespace detail

template <Executor Exec, Number Weight>
Dendrogram<Weight> dendrogram(const Exec& exec, const EdgeView<Weight>& edges, const Forest<Weight>& forest) {
  using namespace detail;
  check_forest(exec, edges, forest);
  check_size("vertices in a dendrogram", edges.vertices, max_tree_vertices);
  const Buffer<EdgeId> order = merge_order(exec, edges, forest);
  Linkage linkage = link_clusters(exec, subgraph(exec, edges, forest.edges.view()), order.view());

  const Phase phase(exec, "gather heights",
                    {(8 + 3 * sizeof(Weight)) * order.size(), order.size(), sizeof(Weight) * order.size()});
  const std::span<const Weight> all = edges.weight;
  const EdgeId* edge = forest.edges.data();
  const auto weights =
      tabulate<Weight>(exec, order.size(), [=] UNSPOOL_KERNEL(std::size_t i) { return weight_at(all, edge[i]); });
  const Weight* weight = weights.data();
  const EdgeId* place = order.data();
  return {std::move(linkage.first), std::move(linkage.second),
          tabulate<Weight>(exec, order.size(), [=] UNSPOOL_KERNEL(std::size_t merge) { return weight[place[merge]]; }),
          std::move(linkage.size)};
}

#define UNSPOOL_INSTANTIATE(T) template Dendrogram<T> dendrogram(const Target&, const EdgeView<T>&, const Forest<T>&);
UNSPOOL_FOR_EACH_NUMBER(UNSPOOL_INSTANTIATE)

}  // namespace unspool
