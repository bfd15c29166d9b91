#include "adjacency.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "formats.hpp"
#include "parallel.hpp"

namespace unspool::io {
namespace {

/// Sorts the arcs of the vertices from `first` on, and tells where those of each start.
void sort_arcs(std::span<Adjacency::Arc> arcs, std::size_t first, std::span<std::size_t> starts) {
  std::ranges::fill(starts, 0);
  for (const Adjacency::Arc& arc : arcs) ++starts[arc.source - first];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const Adjacency::Arc& arc : std::vector(arcs.rbegin(), arcs.rend())) arcs[--starts[arc.source - first]] = arc;

  for (std::size_t vertex = 0; vertex < starts.size(); ++vertex) {
    const std::size_t end = vertex + 1 < starts.size() ? starts[vertex + 1] : arcs.size();
    std::ranges::sort(arcs.subspan(starts[vertex], end - starts[vertex]), {},
                      [](const Adjacency::Arc& arc) { return std::uint64_t{arc.target} << 32 | arc.edge; });
  }
}

}  // namespace

Graph::Arrays MirrorDropper::operator()(const Graph::Arrays& arcs) {
  const Cpu& cpu = source_.cpu();
  const Graph graph(arcs);
  arcs_ += arcs.source.size();
  if (!in_batches_) return graph.without_mirrors(cpu).arrays();
  return graph.visit([&](const auto& all) -> Graph::Arrays {
    cpu.parallel_for(all.size(), grain, [&](std::size_t arc, std::size_t end) {
      std::uint64_t sum = 0;
      for (; arc < end; ++arc) {
        const auto [low, high] = std::minmax(all.source[arc], all.target[arc]);
        const std::uint64_t weight = all.weight.empty() ? 0 : std::bit_cast<std::uint64_t>(all.weight[arc] + 0.0);
        const std::uint64_t hash = scramble(scramble(std::uint64_t{low} << 32 | high) + weight);
        if (low != high) sum += all.source[arc] == low ? hash : -hash;
      }
      imbalance_ += sum;
    });
    const auto leads_on = [&](std::size_t arc) { return all.source[arc] <= all.target[arc]; };
    const auto kept = [&](auto column) {
      return collect(cpu, column.size(), leads_on, [&](std::size_t arc) { return column[arc]; });
    };
    return {arcs.ids, kept(all.source), kept(all.target), kept(all.weight)};
  });
}

void MirrorDropper::confirm() const {
  if (imbalance_ == 0) return;
  source_.fail(
      "some arcs have no mirror of the same weight, and finding them takes memory for the whole graph: allow more, or "
      "give the graph as an edge list");
}

Graph::Arrays edges_of_rows(const Source& source, Collector& collector, std::span<const std::uint32_t> starts,
                            SharedArray<Vertex> neighbours, Weights weights) {
  const Cpu& cpu = source.cpu();
  const std::size_t size = neighbours.size();
  const auto end_of = [&](std::size_t vertex) { return vertex + 1 < starts.size() ? starts[vertex + 1] : size; };
  if (starts.empty() ? size != 0 : starts[0] != 0) source.fail("the offsets do not start at 0");
  if (const auto vertex =
          find_first(cpu, starts.size(), [&](std::size_t each) { return starts[each] > end_of(each); })) {
    source.fail("the arcs of vertex {} start at {}, after they end at {}", *vertex, starts[*vertex], end_of(*vertex));
  }

  const Graph::Arrays rows{
      VertexIds{VertexIds::Consecutive{starts.size()}}, {}, std::move(neighbours), std::move(weights)};
  MirrorDropper dropper(source, collector);
  const Collected all = collector.slices(size, [&](std::size_t begin, std::size_t end) {
    Graph::Arrays arcs = slice_of(rows, begin, end);
    if (const auto arc =
            find_first(cpu, end - begin, [&](std::size_t each) { return arcs.target[each] >= starts.size(); })) {
      source.fail("arc {} leads to vertex {}, but there are {} vertices", begin + *arc, arcs.target[*arc],
                  starts.size());
    }
    auto sources = cpu.allocate<Vertex>(end - begin);
    cpu.parallel_for(end - begin, grain, [&](std::size_t arc, std::size_t last) {
      for (std::size_t vertex = std::ranges::upper_bound(starts, begin + arc) - starts.begin() - 1; arc < last;
           ++vertex) {
        for (const std::size_t stop = std::min(end_of(vertex) - begin, last); arc < stop; ++arc)
          sources.data()[arc] = vertex;
      }
    });
    arcs.source = std::move(sources);
    forget_before(source, rows, begin, end);
    return dropper(arcs);
  });
  dropper.confirm();
  return all.graph;
}

Adjacency::Adjacency(const Graph& graph, const Cpu& cpu) : undirected(graph.without_mirrors(cpu)) {
  const Topology edges = undirected.topology();
  const auto directed = [&](std::size_t arc) {
    const EdgeId edge = arc / 2;
    return arc % 2 == 0 ? Arc{edges.source[edge], edges.target[edge], edge}
                        : Arc{edges.target[edge], edges.source[edge], edge};
  };
  // A bucket for each range of sources, and a last one for the loops.
  const unsigned shift = std::bit_width(edges.vertices / bucket_count_for(2 * edges.size()));
  const std::size_t ranges = (edges.vertices >> shift) + 1;
  const auto bucket_of = [&](std::size_t index) {
    const Arc arc = directed(index);
    return arc.source == arc.target ? ranges : std::size_t{arc.source} >> shift;
  };
  auto buckets = into_buckets(cpu, 2 * edges.size(), ranges + 1, bucket_of, directed);

  starts = detail::faulted_in<std::size_t>(cpu, edges.vertices + 1);
  cpu.parallel_for(edges.vertices + 1, std::size_t{1} << shift, [&](std::size_t begin, std::size_t end) {
    const std::span own_starts = starts.span().subspan(begin, end - begin);
    sort_arcs(buckets[begin >> shift], begin, own_starts);
    for (std::size_t& start : own_starts) start += buckets.starts[begin >> shift];
  });
  arcs = std::move(buckets.items);
  arcs.truncate(buckets.starts[ranges]);
}

}  // namespace unspool::io
