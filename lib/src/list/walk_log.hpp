#pragma once

// Ranks lists by random splitters (Wei and JaJa): walk the sublists, rank them, and replay the walk with each
// sublist's offset added.

#include <bit>
#include <optional>

#include "exec/bitmap.hpp"
#include "exec/numbers.hpp"
#include "list/walker.hpp"

namespace unspool::detail {

template <class Node>
class WalkLog {
 public:
  static constexpr Spread spread = Spread::wide;

  /// Calls `visit(k, node, stretch from its head)` for the nodes of one strip.
  struct Replay {
    const Strip<Node>* log;
    std::size_t first_cyclic_strip;
    Splitters<Node> splitters;
    const Approach<Node>* behind;

    template <class Visit>
    UNSPOOL_HD void operator()(std::size_t index, const Visit& visit) const {
      const Strip<Node> strip = log[index];
      Stretch<Node> so_far = behind_splitter(strip.resumed.up, Stretch<Node>::empty()) + strip.resumed.value;
      // All the look-ups come first, so that they overlap.
      std::array<Stretch<Node>, strip_size> origin;
      UNSPOOL_UNROLL
      for (int k = 0; k < strip_size; ++k) {
        const Node start = ~strip.node[k];
        origin[k] = behind_splitter(start >= 0 && splitters.contains(start) ? splitters.block_of(start) : -1,
                                    Walker<Node>::behind_other(start, index >= first_cyclic_strip));
      }
      UNSPOOL_UNROLL
      for (int k = 0; k < strip_size; ++k) {
        const Node entry = strip.node[k];
        const Node node = entry < 0 ? ~entry : entry;
        if (entry < 0) so_far = origin[k];
        so_far = so_far + Stretch<Node>::of(node);
        if (entry != Strip<Node>::idle) visit(k, node, so_far);
      }
    }

    /// The length is left out: no visit needs it, and the rest is one access.
    [[nodiscard]] UNSPOOL_HD Stretch<Node> behind_splitter(Node splitter, Stretch<Node> otherwise) const {
      if (splitter < 0) return otherwise;
      return {behind[splitter].value.least, behind[splitter].value.since, 0};
    }
  };

  /// Gives nothing if a node has two predecessors, or if the splitters left a sublist too long.
  template <class Exec>
  static std::optional<WalkLog> rank(const Exec& exec, Successors<Node> next, const Survey<Node>& survey,
                                     Splitters<Node> splitters, const void* cargo) {
    const auto size = static_cast<std::size_t>(next.size);
    Buffer<Node> heads;
    Starts<Node> starts{.splitters = static_cast<std::size_t>(splitters.count())};
    if (survey.tails == 1) {
      if (survey.heads >= size) return std::nullopt;
      starts.sole = static_cast<Node>(survey.heads);
      starts.others = splitters.contains(starts.sole) ? 0 : 1;
    } else if (survey.tails > 1) {
      if (!find_heads(exec, next, survey.tails, splitters, heads)) return std::nullopt;
      starts.other = heads.data();
      starts.others = heads.size();
    }

    WalkLog result(splitters);
    // Each lane may leave a strip part empty, in either walk.
    result.log_ = exec.template allocate<Strip<Node>>(size / strip_size + walk_lanes(exec, starts.count()) +
                                                      walk_lanes(exec, most_cyclic_lanes(size)));
    const auto laden = tabulate<Laden<Node>>(exec, cargo != nullptr ? size : 0, [=] UNSPOOL_KERNEL(std::size_t i) {
      return Laden<Node>{next.next[i], load_bits<Cargo>(cargo, i)};
    });
    if (cargo != nullptr) result.cargo_log_ = exec.template allocate<StripOf<Cargo>>(result.log_.size());
    auto approaches = exec.template allocate<Approach<Node>>(starts.splitters);
    auto counters = exec.template allocate<WalkCounts>(1);
    Walker<Node> walker{next,
                        splitters,
                        starts,
                        survey.tails == 1,
                        approaches.data(),
                        result.log_.data(),
                        result.log_.size(),
                        counters.data(),
                        laden.data(),
                        result.cargo_log_.data()};
    for_each(exec, starts.splitters + 1, [=] UNSPOOL_KERNEL(std::size_t s) {
      if (s == starts.splitters) {
        *walker.counts = {};
      } else {
        walker.approaches[s] = {Stretch<Node>::before_head(splitters.node(static_cast<Node>(s))), -1};
      }
    });
    walk_sublists(exec, walker);
    result.behind_ = rank_sublists(exec, approaches.view());

    // No node was visited twice if no two walks ended in the same place.
    const auto walk_counts = send_home(exec, counters.data());
    const SublistCounts sublists = reduce(exec, starts.splitters, SublistCounts{},
                                          SublistCounter<Node>{approaches.data(), result.behind_.data()}, Plus{});
    WalkCounts counts = *walk_counts;
    if (counts.gave_up != 0 || sublists.reached + survey.tails != starts.count()) return std::nullopt;
    if (walker.count_tails && counts.tails != 1) return std::nullopt;
    result.cycles_ = sublists.cycles;
    result.strips_ = result.first_cyclic_strip_ = counts.strips;

    if (visits(counts) < size) {
      const Phase phase(exec, "walk short cycles", {.scattered = size - visits(counts), .table = sizeof(Node) * size});
      heads = result.find_cycles_without_splitters(exec, walker);
      walker.starts = Starts<Node>{.splitters = 0, .others = heads.size(), .other = heads.data(), .cyclic = true};
      walk(exec, walker);
      counts = read(exec, counters.data());
      if (counts.gave_up != 0 || visits(counts) != size) return std::nullopt;
      result.cycles_ += heads.size();
      result.strips_ = counts.strips;
    }
    return result;
  }

  [[nodiscard]] std::size_t cycles() const { return cycles_; }
  [[nodiscard]] std::size_t strips() const { return strips_; }
  [[nodiscard]] Replay replay() const { return {log_.data(), first_cyclic_strip_, splitters_, behind_.data()}; }

  /// By strip; null if the walk carried none.
  [[nodiscard]] const StripOf<Cargo>* cargo() const { return cargo_log_.data(); }

  // The two below are public only because nvcc allows no device lambda in a private member.

  /// Lists the heads that are not splitters. Returns false if a node has two predecessors.
  template <class Exec>
  static bool find_heads(const Exec& exec, Successors<Node> next, std::size_t expected, Splitters<Node> splitters,
                         Buffer<Node>& heads) {
    const auto size = static_cast<std::size_t>(next.size);
    const Phase phase(exec, "find heads", {sizeof(Node) * size, size - expected, size / 8});
    Bitmap bitmap = empty_bitmap(exec, size);
    std::uint32_t* preceded = bitmap.data();
    for_each<4>(
        exec, size, [=] UNSPOOL_KERNEL(std::size_t i) { return next(static_cast<Node>(i)); },
        [=] UNSPOOL_KERNEL(std::size_t, Node successor) {
          if (successor >= 0) set_bit(preceded, successor);
        });
    const auto members = [=] UNSPOOL_KERNEL(std::size_t word) -> std::size_t { return popcount(preceded[word]); };
    if (reduce(exec, bitmap.size(), std::size_t{0}, members, Plus{}) + expected != size) return false;
    for_each(exec, splitters.count(), [=] UNSPOOL_KERNEL(std::size_t s) { set_bit(preceded, splitters.node(s)); });
    heads = list_absent<Node>(exec, std::move(bitmap), size);
    return true;
  }

  /// The nodes that no walk met lie on short cycles. Each goes round until it meets a smaller one, or proves the head.
  /// Those that it passes need not try, and since small nodes start first, few others do.
  template <class Exec>
  Buffer<Node> find_cycles_without_splitters(const Exec& exec, const Walker<Node>& walker) const {
    const Successors<Node> next = walker.next;
    const std::size_t longest = walker.longest_sublist();
    const Strip<Node>* log = log_.data();
    Bitmap bitmap = empty_bitmap(exec, next.size);
    std::uint32_t* visited = bitmap.data();
    for_each<4>(
        exec, strips_ * strip_size,
        [=] UNSPOOL_KERNEL(std::size_t i) { return log[i / strip_size].node[i % strip_size]; },
        [=] UNSPOOL_KERNEL(std::size_t, Node entry) {
          if (entry != Strip<Node>::idle) set_bit(visited, entry < 0 ? ~entry : entry);
        });
    const auto candidates = select_indices<Node>(exec, next.size, [=] UNSPOOL_KERNEL(std::size_t i) {
      const bool rises = next(static_cast<Node>(i)) >= static_cast<Node>(i);
      return !test_bit(visited, i) && rises;
    });
    const Node* candidate = candidates.data();
    Bitmap head_bitmap = empty_bitmap(exec, next.size);
    std::uint32_t* heads = head_bitmap.data();
    for_each(exec, candidates.size(), [=] UNSPOOL_KERNEL(std::size_t i) {
      const Node node = candidate[i];
      if ((atomic_load(visited + node / word_bits) & bit_mask(node)) != 0) return;
      Node ahead = next(node);
      for (std::size_t steps = 0; ahead > node && steps < longest; ++steps) {
        set_bit(visited, ahead);
        ahead = next(ahead);
      }
      if (ahead == node) set_bit(heads, node);
    });
    return list_members<Node>(exec, std::move(head_bitmap));
  }

 private:
  explicit WalkLog(Splitters<Node> splitters) : splitters_(splitters) {}

  template <class Exec>
  static void walk_sublists(const Exec& exec, const Walker<Node>& walker) {
    const auto size = static_cast<std::size_t>(walker.next.size);
    const Phase phase(exec, "walk", {size / strip_size * sizeof(Strip<Node>), size, sizeof(Node) * size});
    walk(exec, walker);
  }

  static std::size_t visits(const WalkCounts& counts) { return counts.strips * strip_size - counts.idle_steps; }

  Splitters<Node> splitters_;
  Buffer<Strip<Node>> log_;
  Buffer<StripOf<Cargo>> cargo_log_;
  Buffer<Approach<Node>> behind_;
  std::size_t strips_ = 0;
  std::size_t first_cyclic_strip_ = 0;
  std::size_t cycles_ = 0;
};

}  // namespace unspool::detail
