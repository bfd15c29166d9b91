#pragma once

// The walk of Wei and JaJa, made to read only: a lane follows one sublist after another, and appends the nodes that it
// meets to a log, a strip at a time.

#include "exec/streaming.hpp"
#include "list/sublists.hpp"
#include "list/successors.hpp"
#include "unspool/detail/list_order.hpp"

namespace unspool::detail {

/// Consecutive steps of one lane. The first node of a sublist is logged as ~id.
template <class Node>
struct alignas(16) Strip {
  static constexpr Node idle = std::numeric_limits<Node>::min();

  Approach<Node> resumed;  ///< the lane's stretch so far, and the splitter where it began, if it was one
  Node node[strip_size];   // NOLINT(*-c-arrays): kept in registers
};

/// A successor with a value beside it, so that one random read brings both.
template <class Node>
struct alignas(2 * sizeof(Node)) Laden {
  Node next;
  Cargo cargo;
};

struct WalkCounts {
  std::uint64_t strips;
  std::uint64_t idle_steps;
  std::uint64_t tails;
  std::uint64_t most_strips;  ///< of one lane of the GPU
  std::uint64_t gave_up;      ///< not 0 if a lane did
};

template <class Node>
struct Lane {
  Node node = -1;  ///< the next to visit, or -1 between sublists
  Node start = -1;
  Approach<Node> walked{Stretch<Node>::empty(), -1};
};

/// The sublists to walk: those of the splitters, and those of other nodes.
template <class Node>
struct Starts {
  std::size_t splitters;
  std::size_t others;
  const Node* other;  ///< null if `sole` is the only one
  Node sole;
  bool cyclic;  ///< whether the others lie on cycles, or head open lists

  [[nodiscard]] UNSPOOL_HD std::size_t count() const { return splitters + others; }
};

/// The log needs a spare strip for each lane, before anyone knows whether there are short cycles to walk.
inline std::size_t most_cyclic_lanes(std::size_t nodes) { return ceil_div(nodes, 2 * strip_size); }

template <class Node>
struct Walker {
  Successors<Node> next;
  Splitters<Node> splitters;
  Starts<Node> starts;
  bool count_tails;
  Approach<Node>* approaches;
  Strip<Node>* log;
  std::size_t log_room;
  WalkCounts* counts;
  const Laden<Node>* laden;  ///< null unless there is cargo, which is then logged beside the strips
  StripOf<Cargo>* cargo_log;

  /// A valid input has a longer sublist with a chance of about e^-40 each.
  [[nodiscard]] UNSPOOL_HD std::size_t longest_sublist() const { return std::size_t{40} * splitters.spacing(); }

  /// A bound on the lanes that are worth starting.
  [[nodiscard]] std::size_t most_lanes() const {
    return starts.cyclic ? std::min(starts.count(), most_cyclic_lanes(next.size)) : starts.count();
  }

  UNSPOOL_HD void begin(Lane<Node>& lane, std::size_t ticket) const {
    if (ticket < starts.splitters) {
      lane.start = splitters.node(static_cast<Node>(ticket));
      lane.walked = {Stretch<Node>::empty(), static_cast<Node>(ticket)};
    } else {
      lane.start = starts.other != nullptr ? starts.other[ticket - starts.splitters] : starts.sole;
      lane.walked = {behind_other(lane.start, starts.cyclic), -1};
    }
    lane.node = lane.start;
  }

  UNSPOOL_HD static Stretch<Node> behind_other(Node start, bool cyclic) {
    return cyclic ? Stretch<Node>::empty() : Stretch<Node>::before_head(start);
  }

  /// Visits the lane's node, and returns the entry for the log.
  UNSPOOL_HD Node step(Lane<Node>& lane, Cargo& cargo) const {
    const Node node = lane.node;
    const Laden<Node> entry = laden != nullptr ? Laden<Node>(laden[node]) : Laden<Node>{next.next[node], 0};
    cargo = entry.cargo;
    lane.node = next.interpret(node, entry.next);
    lane.walked.value = lane.walked.value + Stretch<Node>::of(node);
    if (lane.node < 0) {
      if (count_tails) atomic_add(&counts->tails, 1);
    } else if (splitters.contains(lane.node)) {
      arrive(approaches + splitters.block_of(lane.node), lane.walked);
      lane.node = -1;
    } else if (lane.node == lane.start) {
      lane.node = -1;
    }
    return node == lane.start ? ~node : node;
  }

  /// Returns whether the lane may go on. On a faulty input lanes merge, or circle for ever.
  UNSPOOL_HD bool append(const Lane<Node>& lane, const Strip<Node>& strip, const StripOf<Cargo>& cargo,
                         std::size_t slot) const {
    if (slot >= log_room || lane.walked.value.length > longest_sublist()) {
      atomic_store(&counts->gave_up, 1);
      return false;
    }
    store_once(log + slot, strip);
    if (laden != nullptr) store_once(cargo_log + slot, cargo);
    return true;
  }
};

/// A thread keeps this many walks going, to overlap their cache misses.
inline constexpr std::size_t cpu_lanes = 32;

inline std::size_t walk_lanes(const Cpu& cpu, std::size_t starts) {
  return cpu_lanes * std::min<std::size_t>(cpu.threads(), ceil_div(starts, 1024));
}

template <class Node>
void walk(const Cpu& cpu, const Walker<Node>& shared_walker) {
  std::uint64_t tickets_taken = 0;
  cpu.parallel_for(walk_lanes(cpu, shared_walker.most_lanes()), cpu_lanes, [&](std::size_t, std::size_t) {
    constexpr std::size_t batch = 256;
    const Walker<Node> walker = shared_walker;
    std::size_t ticket = 0;
    const auto refill = [&](Lane<Node>& lane) {
      if (ticket % batch == 0 && ticket < walker.starts.count()) ticket = atomic_add(&tickets_taken, batch);
      if (ticket < walker.starts.count()) walker.begin(lane, ticket++);
    };
    std::array<Lane<Node>, cpu_lanes> lanes;
    std::array<Strip<Node>, cpu_lanes> strips;
    std::array<StripOf<Cargo>, cpu_lanes> cargo{};
    std::ranges::for_each(lanes, refill);

    while (const std::size_t busy = std::ranges::count_if(lanes, [](const auto& lane) { return lane.node >= 0; })) {
      std::ranges::partition(lanes, [](const auto& lane) { return lane.node >= 0; });
      for (std::size_t l = 0; l < busy; ++l) strips[l].resumed = lanes[l].walked;
      std::size_t idle_steps = 0;
      for (int k = 0; k < strip_size; ++k) {
        for (std::size_t l = 0; l < busy; ++l) {
          idle_steps += lanes[l].node < 0;
          strips[l].node[k] = lanes[l].node < 0 ? Strip<Node>::idle : walker.step(lanes[l], cargo[l].at[k]);
          if (lanes[l].node < 0) refill(lanes[l]);
          const Node coming = std::max<Node>(lanes[l].node, 0);
          __builtin_prefetch(walker.laden != nullptr ? &walker.laden[coming].next : walker.next.next + coming);
        }
      }
      if (idle_steps > 0) atomic_add(&walker.counts->idle_steps, idle_steps);
      const std::size_t slot = atomic_add(&walker.counts->strips, busy);
      for (std::size_t l = 0; l < busy; ++l) {
        if (!walker.append(lanes[l], strips[l], cargo[l], slot + l)) return;
      }
    }
  });
}

#ifdef __CUDACC__

/// Two blocks a multiprocessor saturate the memory. More would only lengthen each step, and so the longest walk.
inline std::size_t walk_lanes(const Cuda& gpu, std::size_t starts) {
  return block_size * std::min(ceil_div(starts, block_size), std::size_t(gpu.limits().multiprocessors) * 2);
}

template <class Node>
__global__ void __launch_bounds__(block_size) walk_kernel(Walker<Node> walker) {
  __shared__ std::uint32_t tickets_taken;
  if (threadIdx.x == 0) tickets_taken = 0;
  __syncthreads();
  follow_stream();

  Lane<Node> lane;
  bool dealing = true;
  const auto refill = [&] {
    if (lane.node >= 0 || !dealing) return;
    // The blocks are dealt the sublists a warp's worth at a time, so that they all have the same mix.
    const std::uint32_t taken = atomicAdd(&tickets_taken, 1);
    const std::size_t ticket =
        (std::size_t{taken} / warp_size * gridDim.x + blockIdx.x) * warp_size + taken % warp_size;
    dealing = ticket < walker.starts.count();
    if (dealing) walker.begin(lane, ticket);
  };

  int idle_steps = 0;
  std::uint32_t strips = 0;
  refill();
  while (const std::uint32_t busy = __ballot_sync(whole_warp, lane.node >= 0)) {
    const bool logs = lane.node >= 0;
    ++strips;
    const std::uint64_t first_slot = lane_id() == 0 ? atomic_add(&walker.counts->strips, popcount(busy)) : 0;
    Strip<Node> strip;
    StripOf<Cargo> cargo{};
    strip.resumed = lane.walked;
#pragma unroll
    for (int k = 0; k < strip_size; ++k) {
      idle_steps += logs && lane.node < 0;
      strip.node[k] = lane.node < 0 ? Strip<Node>::idle : walker.step(lane, cargo.at[k]);
      refill();
    }
    const std::size_t slot = __shfl_sync(whole_warp, first_slot, 0) + popcount(busy & lanes_before());
    if (__any_sync(whole_warp, logs && !walker.append(lane, strip, cargo, slot))) return;
  }
  for (int apart = warp_size / 2; apart > 0; apart /= 2) idle_steps += __shfl_xor_sync(whole_warp, idle_steps, apart);
  if (lane_id() != 0) return;
  atomic_add(&walker.counts->idle_steps, idle_steps);
  guarded_max(&walker.counts->most_strips, strips);
}

template <class Node>
void walk(const Cuda& gpu, const Walker<Node>& walker) {
  const std::size_t lanes = walk_lanes(gpu, walker.most_lanes());
  launch(gpu, {lanes / block_size}, walk_kernel<Node>, walker);
  if (gpu.profile() == nullptr || lanes == 0) return;
  const WalkCounts counts = read(gpu, walker.counts);
  gpu.profile()->add_work(static_cast<double>(counts.strips) / static_cast<double>(lanes),
                          static_cast<double>(counts.most_strips));
}

#endif

}  // namespace unspool::detail
