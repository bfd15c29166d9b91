// A local search for balance where no single vertex fits elsewhere. Two parts each show a few vertices, and exchange
// the bundles of those that leave least overload, and then the smallest cut.

#include <algorithm>
#include <bit>
#include <random>

#include "partition/packing.hpp"

namespace unspool::detail {
namespace {

constexpr std::size_t most_shown = 8;
constexpr int most_in_bundle = 3;

struct Bundle {
  unsigned chosen;  ///< a bit for each member of the part, from the last
  Mass mass;
  std::int64_t loss;
};

class Market {
 public:
  explicit Market(Packing& packing) : packing_(packing), members_(packing.goal.parts), random_(packing.goal.seed) {
    for (Vertex v = 0; v < packing.part.size(); ++v) {
      if (packing.graph.mass[v] > 0) members_[packing.part[v]].push_back(v);
    }
  }

  /// Returns whether the overload fell. If `may_pass_on`, an exchange that only shifts it is made too.
  bool try_exchange(bool may_pass_on) {
    const Mass limit = packing_.goal.limit;
    const Part heavy = any_part(limit + 1, packing_.by_load.rbegin()->first);
    const Part other = random_() % 2 == 0 ? any_neighbour(heavy) : any_part(packing_.by_load.begin()->first, limit - 1);
    if (other == heavy) return false;
    const auto overload = [&](Mass shifted) {
      return std::max(packing_.load[heavy] - shifted, limit) - limit + std::max(packing_.load[other] + shifted, limit) -
             limit;
    };
    const Mass before = overload(0);
    if (!may_pass_on && packing_.load[other] >= limit) return false;

    const std::vector<Bundle> offers = bundles(heavy, other);
    const std::vector<Bundle> returns = bundles(other, heavy);
    std::pair best_cost{before, may_pass_on ? INT64_MAX : INT64_MIN};
    std::pair<unsigned, unsigned> best{};
    for (const Bundle& out : offers) {
      for (const Bundle& back : returns) {
        const std::pair cost{overload(out.mass - back.mass), out.loss + back.loss};
        if (out.mass == back.mass || cost >= best_cost) continue;
        best_cost = cost;
        best = {out.chosen, back.chosen};
      }
    }
    const std::vector<Vertex> leaving = withdraw(heavy, best.first);
    admit(heavy, withdraw(other, best.second));
    admit(other, leaving);
    return best_cost.first < before;
  }

 private:
  /// One with a load in this range, if there is any.
  Part any_part(Mass least, Mass most) {
    const Mass load = least + static_cast<Mass>(random_() % (std::max<Mass>(most - least, 0) + 1));
    auto found = packing_.by_load.lower_bound({load, random_() % members_.size()});
    if (found == packing_.by_load.end() || (found->first > most && found != packing_.by_load.begin())) --found;
    return found->second;
  }

  /// The part of a member's neighbour, which may be `own`.
  Part any_neighbour(Part own) {
    const Vertex v = members_[own][random_() % members_[own].size()];
    const std::uint64_t salt = random_();
    const auto order = [&](Part p) { return std::pair{p == own, mix(salt + p)}; };
    Part best = own;
    for (const Neighbour arc : packing_.graph.row(v)) best = std::ranges::min(best, packing_.part[arc.to], {}, order);
    return best;
  }

  /// Shuffles a few members to the end, and lists what they could bring to the other part.
  std::vector<Bundle> bundles(Part from, Part to) {
    std::vector<Vertex>& members = members_[from];
    std::vector<Bundle> all{{}};
    for (std::size_t k = 0; k < std::min(most_shown, members.size()); ++k) {
      std::swap(members[members.size() - 1 - k], members[random_() % (members.size() - k)]);
      const Vertex v = members[members.size() - 1 - k];
      std::int64_t loss = 0;
      for (const Neighbour arc : packing_.graph.row(v)) {
        loss += (packing_.part[arc.to] == from ? arc.weight : 0) - (packing_.part[arc.to] == to ? arc.weight : 0);
      }
      for (std::size_t i = 0, smaller = all.size(); i < smaller; ++i) {
        if (std::popcount(all[i].chosen) == most_in_bundle) continue;
        all.push_back({all[i].chosen | 1U << k, all[i].mass + packing_.graph.mass[v], all[i].loss + loss});
      }
    }
    return all;
  }

  std::vector<Vertex> withdraw(Part from, unsigned chosen) {
    std::vector<Vertex>& members = members_[from];
    std::vector<Vertex> leaving;
    for (std::size_t place = members.size() - 1; chosen != 0; --place, chosen /= 2) {
      if (chosen % 2 == 0) continue;
      leaving.push_back(std::exchange(members[place], members.back()));
      members.pop_back();
    }
    return leaving;
  }

  void admit(Part to, std::span<const Vertex> coming) {
    for (const Vertex v : coming) packing_.move(v, to);
    members_[to].insert(members_[to].end(), coming.begin(), coming.end());
  }

  Packing& packing_;
  std::vector<std::vector<Vertex>> members_;
  std::mt19937_64 random_;
};

}  // namespace

void trade(Packing& packing) {
  if (packing.balanced()) return;
  constexpr std::size_t patience = 32;
  constexpr std::size_t most_failures = 1 << 12;
  const std::size_t most_tries = (1 << 16) + 64 * packing.goal.parts;
  Market market(packing);
  for (std::size_t tries = 0, failures = 0; tries < most_tries && failures < most_failures && !packing.balanced();
       ++tries) {
    failures = market.try_exchange(failures > patience) ? 0 : failures + 1;
  }
}

}  // namespace unspool::detail
