// Rooting by Euler tours. Ranking a tour tells which arc of each edge leads down and how many lie between the two; a
// count of the downward arcs before one gives the preorder number, and with the upward ones the depth.

#include <numeric>
#include <vector>

#include "exec/bitmap.hpp"
#include "exec/edge_checks.hpp"
#include "tree/euler_tour.hpp"
#include "unspool/detail/phase.hpp"
#include "unspool/list.hpp"
#include "unspool/tree.hpp"

namespace unspool {
namespace detail {

/// Serial: only a refusal needs it.
template <class Exec>
InvalidInput cycle_error(const Exec& exec, ForestEdges edges) {
  const auto ends = exec.download(
      tabulate<Vertex>(exec, 2 * edges.size, [=] UNSPOOL_KERNEL(std::size_t arc) { return edges.tail(arc); }));
  std::vector<Vertex> leader(edges.vertices);
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](Vertex v) {
    while (leader[v] != v) v = leader[v] = leader[leader[v]];
    return v;
  };
  std::size_t edge = 0;
  for (; find(ends[2 * edge]) != find(ends[2 * edge + 1]); ++edge)
    leader[find(ends[2 * edge])] = find(ends[2 * edge + 1]);

  const std::size_t id = edges.chosen != nullptr ? read(exec, edges.chosen + edge) : edge;
  if (edges.from_parents()) return {"vertex " + std::to_string(id) + " is its own ancestor", id};
  return InvalidInput("edge " + std::to_string(id) + ", between vertices " + std::to_string(ends[2 * edge]) + " and " +
                          std::to_string(ends[2 * edge + 1]) + ", closes a cycle",
                      id);
}

UNSPOOL_HD inline bool is_root(Vertex vertex, Vertex parent) { return parent == vertex || parent == no_vertex; }

struct Tour {
  Vertex root;  ///< while it is being chosen, with `unwanted` set unless the caller named it
  std::uint32_t length;
};

/// The table has an entry for each edge, and a tour uses that of its head.
template <class Exec>
Buffer<Tour> describe_tours(const Exec& exec, ForestEdges edges, const EulerTours& links, const Ranking<Arc>& ranking,
                            Vertex named_root) {
  constexpr Vertex unwanted = 1U << 31;
  auto tours = filled<Tour>(exec, edges.size, 0xFF);
  Tour* tour = tours.data();
  const Arc* next = links.next.data();
  const Arc* head = ranking.head.data();
  const Arc* rank = ranking.rank.data();
  for_each(exec, edges.size, [=] UNSPOOL_KERNEL(std::size_t edge) {
    const auto candidate = [&](Vertex v) {
      return (edges.from_parents() ? is_root(v, edges.target[v]) : v == named_root) ? v : v | unwanted;
    };
    const Arc first = head[2 * edge];
    const std::size_t last = next[2 * edge] == first ? 2 * edge : 2 * edge + 1;
    const bool closes = next[last] == first;
    guarded_min(&tour[first / 2].root, std::min(candidate(edges.tail(2 * edge)), candidate(edges.tail(2 * edge + 1))));
    if (closes) tour[first / 2].length = rank[last] + 1;
  });
  for_each(exec, edges.size, [=] UNSPOOL_KERNEL(std::size_t edge) {
    if (static_cast<std::size_t>(head[2 * edge]) == 2 * edge) tour[edge].root &= ~unwanted;
  });
  return tours;
}

/// By vertex, the size of the tree that it is the root of, or 0; and one more 0.
template <class Exec>
Buffer<std::uint32_t> tree_sizes(const Exec& exec, const EulerTours& links, std::span<const Tour> tours) {
  const auto first_arc = links.first_arc.view();
  auto sizes = tabulate<std::uint32_t>(exec, first_arc.size() + 1, [=] UNSPOOL_KERNEL(std::size_t v) -> std::uint32_t {
    return v < first_arc.size() && first_arc[v] < 0;
  });
  std::uint32_t* size = sizes.data();
  for_each(exec, tours.size(), [=] UNSPOOL_KERNEL(std::size_t t) {
    if (tours[t].root != no_vertex) size[tours[t].root] = tours[t].length / 2 + 1;
  });
  return sizes;
}

/// A tree of k vertices takes 2k moments of one long visit: entering the root, the arcs, and leaving the root.
struct alignas(8) Moments {
  std::uint32_t forth;  ///< of arc 2e
  std::uint32_t back;
};

struct Visit {
  Vertex parent;
  EdgeId edge;
  std::uint32_t entered;
  std::uint32_t size;
};

template <class Exec>
RootedForest root_by_tours(const Exec& exec, ForestEdges edges, Vertex named_root) {
  const std::size_t vertices = edges.vertices;
  Phase phase(exec, "link tours", {16 * edges.size, 2 * edges.size, 4 * vertices});
  const EulerTours links = link_euler_tours(exec, edges);
  const Arc* first_arc = links.first_arc.data();
  phase.next("rank tours");
  const Ranking<Arc> ranking = rank_lists(exec, links.next.view(), ListRequest{.head = true});

  // By Euler's formula, only a forest has as many tours as vertices less edges.
  phase.next("turn tours", {.streamed = 40 * edges.size});
  const auto isolated = [=] UNSPOOL_KERNEL(std::size_t v) -> std::size_t { return first_arc[v] < 0; };
  const std::size_t trees = ranking.lists + reduce(exec, vertices, std::size_t{0}, isolated, Plus{});
  if (trees + edges.size != vertices) throw cycle_error(exec, edges);

  const auto tours = describe_tours(exec, edges, links, ranking, named_root);
  auto tree_starts = tree_sizes(exec, links, tours.view());
  const std::uint32_t* tree_start = tree_starts.data();
  const RankedBitmap<> root_set(
      exec, pack_bits(exec, vertices, [=] UNSPOOL_KERNEL(std::size_t v) { return tree_start[v] > 0; }));
  const auto roots = list_members<Vertex>(exec, root_set.view(), trees);
  exclusive_sum(exec, tree_starts.span());

  // Turn each tour to start at its root, and mark the moments at which a vertex is entered.
  const Tour* tour = tours.data();
  const Arc* head = ranking.head.data();
  const Arc* rank = ranking.rank.data();
  const Vertex* root = roots.data();
  auto edge_moments = exec.template allocate<Moments>(edges.size);
  Moments* moments = edge_moments.data();
  Bitmap entering = empty_bitmap(exec, 2 * vertices);
  std::uint32_t* entries = entering.data();
  const auto time = [=] UNSPOOL_KERNEL(std::size_t edge) {
    const Tour own = tour[head[2 * edge] / 2];
    const auto moment = [&](std::size_t arc) {
      const Arc turned = rank[arc] - rank[first_arc[own.root]];
      return 2 * tree_start[own.root] + 1 + turned + (turned < 0 ? own.length : 0);
    };
    return Moments{moment(2 * edge), moment(2 * edge + 1)};
  };
  for_each<2>(exec, edges.size, time, [=] UNSPOOL_KERNEL(std::size_t edge, Moments own) {
    moments[edge] = own;
    set_bit(entries, std::min(own.forth, own.back));
  });
  for_each(exec, trees, [=] UNSPOOL_KERNEL(std::size_t t) { set_bit(entries, 2 * std::size_t{tree_start[root[t]]}); });
  const RankedBitmap<> entry_set(exec, std::move(entering));

  phase.next("number vertices", {.streamed = 16 * edges.size + 20 * vertices});
  const auto make = [&] { return exec.template allocate<std::uint32_t>(vertices); };
  RootedForest forest{trees, 0, make(), make(), make(), make(), make()};
  const auto visit_of = [=] UNSPOOL_KERNEL(std::size_t i) {
    if (i >= edges.size) {
      const Vertex v = root[i - edges.size];
      return std::pair{Arc(v), Visit{v, no_edge, 2 * tree_start[v], tree_start[v + 1] - tree_start[v]}};
    }
    const auto [forth, back] = moments[i];
    const Vertex source = edges.tail(2 * i);
    const Vertex target = edges.tail(2 * i + 1);
    return forth < back ? std::pair{Arc(target), Visit{source, edges.id(i), forth, (back - forth + 1) / 2}}
                        : std::pair{Arc(source), Visit{target, edges.id(i), back, (forth - back + 1) / 2}};
  };
  const RankedBits<std::uint32_t> entered = entry_set.view();
  Vertex* parent = forest.parent.data();
  EdgeId* parent_edge = forest.parent_edge.data();
  std::uint32_t* depth = forest.depth.data();
  std::uint32_t* preorder = forest.preorder.data();
  std::uint32_t* size = forest.size.data();
  permute<Visit>(exec, vertices, visit_of, [=] UNSPOOL_KERNEL(std::size_t v, const Visit& visit) {
    const std::uint32_t number = entered.rank(visit.entered);
    parent[v] = visit.parent;
    parent_edge[v] = visit.edge;
    preorder[v] = number;
    depth[v] = 2 * number - visit.entered;
    size[v] = visit.size;
  });
  forest.height = reduce(exec, vertices, 0U, [=] UNSPOOL_KERNEL(std::size_t v) { return depth[v]; }, Greatest{});
  return forest;
}

template <class Exec>
RootedForest root_edges(const Exec& exec, const Topology& graph, const EdgeId* chosen, std::size_t size,
                        std::optional<Vertex> root) {
  check_shape(graph);
  check_size("vertices in a forest", graph.vertices, max_tree_vertices);
  if (root && *root >= graph.vertices) {
    throw InvalidInput(
        "root " + std::to_string(*root) + " is out of range for " + std::to_string(graph.vertices) + " vertices",
        *root);
  }
  ForestEdges edges{graph.vertices, size, graph.source.data(), graph.target.data(), chosen};
  const std::size_t all = graph.size();
  const std::size_t bad = find_first(exec, size, [=] UNSPOOL_KERNEL(std::size_t edge) {
    return edges.id(edge) >= all || std::max(edges.tail(2 * edge), edges.tail(2 * edge + 1)) >= edges.vertices;
  });
  if (bad < size) {
    const std::size_t id = chosen != nullptr ? read(exec, chosen + bad) : bad;
    if (id >= all) throw InvalidInput("chosen edge " + std::to_string(id) + " is not in the graph", id);
    throw_stray_edge(id, std::max(read(exec, edges.source + id), read(exec, edges.target + id)), edges.vertices);
  }
  if (size >= std::max<std::size_t>(graph.vertices, 1)) {
    edges.size = graph.vertices;  // so many must hold a cycle
    throw cycle_error(exec, edges);
  }
  return root_by_tours(exec, edges, root.value_or(no_vertex));
}

}  // namespace detail

template <Executor Exec>
RootedForest root_forest(const Exec& exec, const Topology& edges, std::optional<Vertex> root) {
  return detail::root_edges(exec, edges, nullptr, edges.size(), root);
}

template <Executor Exec>
RootedForest root_forest(const Exec& exec, const Topology& graph, std::span<const EdgeId> chosen,
                         std::optional<Vertex> root) {
  return detail::root_edges(exec, graph, chosen.data(), chosen.size(), root);
}

template <Executor Exec>
RootedForest root_forest(const Exec& exec, std::span<const Vertex> parent) {
  using namespace detail;
  const std::size_t vertices = parent.size();
  check_size("vertices in a forest", vertices, max_tree_vertices);
  const std::size_t bad = find_first(
      exec, vertices, [=] UNSPOOL_KERNEL(std::size_t v) { return parent[v] >= vertices && parent[v] != no_vertex; });
  if (bad < vertices) {
    throw InvalidInput("vertex " + std::to_string(bad) + " has parent " +
                           std::to_string(read(exec, parent.data() + bad)) + ", which is out of range for " +
                           std::to_string(vertices) + " vertices",
                       bad);
  }
  const auto children =
      select_indices<EdgeId>(exec, vertices, [=] UNSPOOL_KERNEL(std::size_t v) { return !is_root(v, parent[v]); });
  return root_by_tours(exec, {vertices, children.size(), nullptr, parent.data(), children.data()}, no_vertex);
}

template RootedForest root_forest(const Target&, const Topology&, std::optional<Vertex>);
template RootedForest root_forest(const Target&, const Topology&, std::span<const EdgeId>, std::optional<Vertex>);
template RootedForest root_forest(const Target&, std::span<const Vertex>);

}  // namespace unspool
