// The guarantee of balance. Refinement nearly always meets the limit by itself; with no slack, or with lumpy vertices,
// the last few moves are made here, one at a time.

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <string>

#include "partition/split.hpp"

namespace unspool::detail {
namespace {

class Packing {
 public:
  Packing(const Network& graph, Goal goal, std::vector<Part> parts)
      : graph_(graph.view()), goal_(goal), state_(graph, std::move(parts), goal.parts) {
    for (Part p = 0; p < goal.parts; ++p) by_load_.emplace(state_.load[p], p);
  }

  [[nodiscard]] bool balanced() const { return by_load_.rbegin()->first <= goal_.limit; }
  [[nodiscard]] std::vector<Part> parts() && { return std::move(state_.part); }

  /// Takes the cheapest vertices out of the overloaded parts.
  void evict() {
    std::vector<std::pair<double, Vertex>> by_loss;
    for (Vertex v = 0; v < state_.part.size(); ++v) {
      if (overloaded(v))
        by_loss.emplace_back(static_cast<double>(best_move(v).loss) / static_cast<double>(graph_.mass[v]), v);
    }
    std::ranges::sort(by_loss);
    for (const auto& [loss, v] : by_loss) {
      if (!overloaded(v)) continue;
      if (const Part to = best_move(v).to; fits(v, to)) move(v, to);
    }
  }

  /// Exchanges vertices of the overloaded parts for lighter ones, as long as that evens out the loads.
  void trade() {
    constexpr int most_passes = 32;
    bool has_traded = true;
    for (int pass = 0; pass < most_passes && !balanced() && std::exchange(has_traded, false); ++pass) {
      for (const Vertex v : heaviest_first()) {
        const Vertex partner = overloaded(v) ? best_partner(v) : v;
        if (partner == v) continue;
        const Part own = state_.part[v];
        move(v, state_.part[partner]);
        move(partner, own);
        has_traded = true;
      }
    }
  }

  /// Places all vertices again, heaviest first, each where `choose(v)` says, and then trades.
  template <class Choose>
  void repack(Choose choose) {
    empty_all();
    for (const Vertex v : heaviest_first()) add(state_.part[v] = choose(v), graph_.mass[v]);
    trade();
  }

  [[nodiscard]] Part lightest() const { return by_load_.begin()->second; }
  [[nodiscard]] Part own_or_lightest(Vertex v) const { return fits(v, state_.part[v]) ? state_.part[v] : lightest(); }

  /// Places all vertices again, heaviest first, each in the fullest part with room, and backs out of dead ends. Throws
  /// if there is no packing, or too many to try.
  void search() {
    constexpr std::size_t most_dead_ends = 1 << 20;
    empty_all();
    const std::span order = heaviest_first();
    Mass untried = goal_.limit;  // the greatest load that the next vertex has not joined before
    for (std::size_t placed = 0, dead_ends = 0; placed < order.size();) {
      Vertex v = order[placed];
      const auto too_full = by_load_.upper_bound({std::min(untried, goal_.limit - graph_.mass[v]), no_part});
      if (too_full != by_load_.begin()) {
        add(state_.part[v] = std::prev(too_full)->second, graph_.mass[v]);
        untried = goal_.limit;
        ++placed;
      } else {
        if (placed == 0) refuse("there is no way");
        if (++dead_ends > most_dead_ends) refuse("a long search found no way");
        v = order[--placed];
        add(state_.part[v], -graph_.mass[v]);
        untried = state_.load[state_.part[v]] - 1;
      }
    }
  }

  /// Gives each empty part a vertex of low degree from a part that has several.
  void fill_empty_parts() {
    std::vector<std::size_t> members(goal_.parts);
    for (const Part p : state_.part) ++members[p];
    std::vector<Vertex> order(state_.part.size());
    std::iota(order.begin(), order.end(), 0);
    if (std::ranges::min(members) == 0)
      std::ranges::sort(order, {}, [&](Vertex v) { return std::pair{graph_.degree(v), v}; });
    auto donor = order.begin();
    for (Part p = 0; p < goal_.parts; ++p) {
      if (members[p] > 0) continue;
      donor = std::find_if(donor, order.end(), [&](Vertex v) { return members[state_.part[v]] > 1; });
      --members[state_.part[*donor]];
      move(*donor, p);
    }
  }

 private:
  struct Move {
    Part to;
    std::int64_t loss;
  };

  [[nodiscard]] bool fits(Vertex v, Part p) const { return state_.load[p] + graph_.mass[v] <= goal_.limit; }
  [[nodiscard]] bool overloaded(Vertex v) const {
    return state_.load[state_.part[v]] > goal_.limit && graph_.mass[v] > 0;
  }

  [[nodiscard]] Move best_move(Vertex v) const {
    std::map<Part, std::int64_t> pull;
    for (const Neighbour arc : graph_.row(v)) pull[state_.part[arc.to]] += arc.weight;
    const std::int64_t own = pull[state_.part[v]];
    Move best{lightest(), own};
    for (const auto& [to, weight] : pull) {
      if (fits(v, to) && own - weight < best.loss) best = {to, own - weight};
    }
    return best;
  }

  std::span<const Vertex> heaviest_first() {
    if (by_mass_.empty()) {
      by_mass_.resize(state_.part.size());
      std::iota(by_mass_.begin(), by_mass_.end(), 0);
      std::ranges::sort(by_mass_, {}, [&](Vertex v) { return std::pair{-graph_.mass[v], v}; });
    }
    return by_mass_;
  }

  /// Of the vertices that are lighter than v by about the excess of its part, the one whose exchange for v leaves the
  /// heavier of the two parts lightest. It is v itself if none helps.
  [[nodiscard]] Vertex best_partner(Vertex v) const {
    constexpr std::ptrdiff_t reach = 64;
    const Mass load = state_.load[state_.part[v]];
    const auto is_too_heavy = [&](Vertex u) { return load - graph_.mass[v] + graph_.mass[u] > goal_.limit; };
    const std::ptrdiff_t middle = std::ranges::partition_point(by_mass_, is_too_heavy) - by_mass_.begin();
    Vertex best = v;
    Mass least = load;
    for (auto i = std::max(middle, reach) - reach; i < std::min(middle + reach, std::ssize(by_mass_)); ++i) {
      const Vertex u = by_mass_[i];
      const Mass relief = graph_.mass[v] - graph_.mass[u];
      const Mass heavier = std::max(load - relief, state_.load[state_.part[u]] + relief);
      if (heavier < least) std::tie(best, least) = std::pair{u, heavier};
    }
    return best;
  }

  [[noreturn]] void refuse(const std::string& finding) const {
    throw Error(finding + " to pack the vertices into " + std::to_string(goal_.parts) + " parts of weight " +
                std::to_string(goal_.limit) + " or less, as the heaviest weighs " +
                std::to_string(graph_.mass[by_mass_.front()]) + ": allow more imbalance, or ask for fewer parts");
  }

  void empty_all() {
    for (Part p = 0; p < goal_.parts; ++p) add(p, -state_.load[p]);
  }

  void add(Part p, Mass mass) {
    auto entry = by_load_.extract({state_.load[p], p});
    entry.value().first = state_.load[p] += mass;
    by_load_.insert(std::move(entry));
  }

  void move(Vertex v, Part to) {
    add(state_.part[v], -graph_.mass[v]);
    add(state_.part[v] = to, graph_.mass[v]);
  }

  NetworkView graph_;
  Goal goal_;
  HostDivision state_;
  std::set<std::pair<Mass, Part>> by_load_;
  std::vector<Vertex> by_mass_;
};

}  // namespace

HostDivision repair(const Network& graph, Goal goal, std::vector<Part> parts) {
  // Each way cares less for the cut than the one before.
  Packing packing(graph, goal, std::move(parts));
  packing.evict();
  packing.trade();
  if (!packing.balanced()) packing.repack([&](Vertex v) { return packing.own_or_lightest(v); });
  if (!packing.balanced()) packing.repack([&](Vertex) { return packing.lightest(); });
  if (!packing.balanced()) packing.search();
  packing.fill_empty_parts();
  return {graph, std::move(packing).parts(), goal.parts};
}

}  // namespace unspool::detail
