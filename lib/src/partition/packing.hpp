#pragma once

#include <set>

#include "partition/split.hpp"

namespace unspool::detail {

/// A division on the host whose parts can be looked up by load.
struct Packing {
  NetworkView graph;
  Goal goal;
  std::vector<Part> part;
  std::vector<Mass> load;
  std::set<std::pair<Mass, Part>> by_load;

  Packing(const Network& network, Goal wanted, HostDivision division)
      : graph(network.view()), goal(wanted), part(std::move(division.part)), load(std::move(division.load)) {
    for (Part p = 0; p < goal.parts; ++p) by_load.emplace(load[p], p);
  }

  [[nodiscard]] bool balanced() const { return by_load.rbegin()->first <= goal.limit; }
  [[nodiscard]] bool fits(Vertex v, Part p) const { return load[p] + graph.mass[v] <= goal.limit; }
  [[nodiscard]] Part lightest() const { return by_load.begin()->second; }

  void add(Part p, Mass mass) {
    auto entry = by_load.extract({load[p], p});
    entry.value().first = load[p] += mass;
    by_load.insert(std::move(entry));
  }

  /// Its load must have been taken from where it was.
  void place(Vertex v, Part to) { add(part[v] = to, graph.mass[v]); }
  void lift(Vertex v) { add(part[v], -graph.mass[v]); }

  void move(Vertex v, Part to) {
    lift(v);
    place(v, to);
  }
};

/// Relieves the overloaded parts by exchanging a few vertices at a time with other parts, as far as it can.
void trade(Packing& packing);

}  // namespace unspool::detail
