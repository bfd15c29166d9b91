// The guarantee of balance. Refinement nearly always meets the limit by itself; with no slack, or with lumpy vertices,
// the last few moves are made here, one at a time.

#include <algorithm>
#include <map>
#include <numeric>
#include <string>

#include "partition/packing.hpp"

namespace unspool::detail {
namespace {

struct Move {
  Part to;
  std::int64_t loss;
};

Move best_move(const Packing& packing, Vertex v) {
  std::map<Part, std::int64_t> pull;
  for (const Neighbour arc : packing.graph.row(v)) pull[packing.part[arc.to]] += arc.weight;
  const std::int64_t own = pull[packing.part[v]];
  Move best{packing.lightest(), own};
  for (const auto& [to, weight] : pull) {
    if (packing.fits(v, to) && own - weight < best.loss) best = {to, own - weight};
  }
  return best;
}

/// Takes the cheapest vertices out of the overloaded parts.
void evict(Packing& packing) {
  const Mass* mass = packing.graph.mass;
  const auto overloads = [&](Vertex v) { return packing.load[packing.part[v]] > packing.goal.limit && mass[v] > 0; };
  std::vector<std::pair<double, Vertex>> by_loss;
  for (Vertex v = 0; v < packing.part.size(); ++v) {
    if (overloads(v))
      by_loss.emplace_back(static_cast<double>(best_move(packing, v).loss) / static_cast<double>(mass[v]), v);
  }
  std::ranges::sort(by_loss);
  for (const auto& [loss, v] : by_loss) {
    if (!overloads(v)) continue;
    if (const Part to = best_move(packing, v).to; packing.fits(v, to)) packing.move(v, to);
  }
}

template <class Key>
std::vector<Vertex> vertices_by(const Packing& packing, Key key) {
  std::vector<Vertex> order(packing.part.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Vertex v) { return std::pair{key(v), v}; });
  return order;
}

/// Returns the vertices to place again, heaviest first.
std::vector<Vertex> lift_all(Packing& packing) {
  for (Part p = 0; p < packing.goal.parts; ++p) packing.add(p, -packing.load[p]);
  return vertices_by(packing, [&](Vertex v) { return -packing.graph.mass[v]; });
}

/// Places each vertex in the lightest part, unless it `may_stay` and fits its own, and then trades.
void repack(Packing& packing, bool may_stay) {
  for (const Vertex v : lift_all(packing)) {
    packing.place(v, may_stay && packing.fits(v, packing.part[v]) ? packing.part[v] : packing.lightest());
  }
  trade(packing);
}

/// Places each vertex in the fullest part with room, and backs out of dead ends. Throws if there is no packing, or too
/// many to try.
void search(Packing& packing) {
  constexpr std::size_t most_dead_ends = 1 << 20;
  const Goal goal = packing.goal;
  const std::vector<Vertex> order = lift_all(packing);
  const auto refusal = [&](const std::string& finding) {
    return Error(finding + " to pack the vertices into " + std::to_string(goal.parts) + " parts of weight " +
                 std::to_string(goal.limit) + " or less, as the heaviest weighs " +
                 std::to_string(packing.graph.mass[order.front()]) + ": allow more imbalance, or ask for fewer parts");
  };
  Mass untried = goal.limit;  // the greatest load that the next vertex has not joined before
  for (std::size_t placed = 0, dead_ends = 0; placed < order.size();) {
    const Mass most = std::min(untried, goal.limit - packing.graph.mass[order[placed]]);
    const auto too_full = packing.by_load.upper_bound({most, no_part});
    if (too_full != packing.by_load.begin()) {
      packing.place(order[placed++], std::prev(too_full)->second);
      untried = goal.limit;
    } else {
      if (placed == 0) throw refusal("there is no way");
      if (++dead_ends > most_dead_ends) throw refusal("a long search found no way");
      packing.lift(order[--placed]);
      untried = packing.load[packing.part[order[placed]]] - 1;
    }
  }
}

/// Gives each empty part a vertex of low degree from a part that has several.
void fill_empty_parts(Packing& packing) {
  std::vector<std::size_t> members(packing.goal.parts);
  for (const Part p : packing.part) ++members[p];
  if (std::ranges::min(members) > 0) return;
  const std::vector<Vertex> order = vertices_by(packing, [&](Vertex v) { return packing.graph.degree(v); });
  auto donor = order.begin();
  for (Part p = 0; p < packing.goal.parts; ++p) {
    if (members[p] > 0) continue;
    donor = std::find_if(donor, order.end(), [&](Vertex v) { return members[packing.part[v]] > 1; });
    --members[packing.part[*donor]];
    packing.move(*donor, p);
  }
}

}  // namespace

HostDivision repair(const Network& graph, Goal goal, std::vector<Part> parts) {
  // Each way cares less for the cut than the one before.
  Packing packing(graph, goal, {graph, std::move(parts), goal.parts});
  evict(packing);
  trade(packing);
  if (!packing.balanced()) repack(packing, true);
  if (!packing.balanced()) repack(packing, false);
  if (!packing.balanced()) search(packing);
  fill_empty_parts(packing);
  return {graph, std::move(packing.part), goal.parts};
}

}  // namespace unspool::detail
