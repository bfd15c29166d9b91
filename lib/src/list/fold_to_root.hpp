#pragma once

// The recursion on splitters. It follows links backwards, so it serves trees as well as lists: each node climbs to the
// next splitter or root, the splitters are solved as a smaller problem of the same kind, and each node adds its
// splitter's result. Linear expected work, whatever the height.

#include <bit>

#include "exec/chains.hpp"
#include "list/splitters.hpp"

namespace unspool::detail {

/// `value` covers the nodes from just below `up` down to this one. `up` is -1 where that reaches the root.
template <class Node, class T,
          std::size_t spare_bytes = std::bit_ceil(sizeof(T) + sizeof(Node)) - sizeof(T) - sizeof(Node)>
struct alignas(16) Link {
  T value;
  Node up;
  std::array<Node, spare_bytes / sizeof(Node)> zeros{};  ///< unlike padding, they let a link be written in wide words
};

template <class Node, class T>
struct alignas(std::min<std::size_t>(16, sizeof(T) + sizeof(Node))) Link<Node, T, 0> {
  T value;
  Node up;
};

/// Wyllie's pointer jumping, several jumps a round. For small problems, where rounds cost more than work.
template <class Exec, class Node, class T, class Op>
Buffer<Link<Node, T>> jump_to_root(const Exec& exec, std::span<const Link<Node, T>> links, Op op) {
  const std::size_t size = links.size();
  const int stride = size > 16384 ? 4 : 8;
  std::array buffers{exec.template allocate<Link<Node, T>>(size), exec.template allocate<Link<Node, T>>(size)};
  const Link<Node, T>* from = links.data();
  std::size_t reach = 1;
  do {
    std::swap(buffers[0], buffers[1]);
    Link<Node, T>* to = buffers[0].data();
    for_each(exec, size, [=] UNSPOOL_KERNEL(std::size_t i) {
      Link<Node, T> link = from[i];
      for (int jump = 1; jump < stride && link.up >= 0; ++jump) {
        const Link<Node, T> above = from[link.up];
        link = {op(above.value, link.value), above.up};
      }
      to[i] = link;
    });
    from = to;
    reach *= stride;
  } while (reach < size);
  return std::move(buffers[0]);
}

/// Each result's `value` is the values from the node's root down to the node, combined in that order. A node may lie on
/// a cycle, if nothing hangs from it: its result then covers the whole cycle at least once. The grouping of the
/// operands depends on the links and the seed alone.
template <class Exec, class Node, class T, class Op>
Buffer<Link<Node, T>> fold_to_root(const Exec& exec, std::span<const Link<Node, T>> links, Op op, std::uint64_t seed) {
  using L = Link<Node, T>;
  constexpr std::size_t most_jumping = 1 << 15;
  constexpr int spacing_bits = 2;  // a node climbs as many steps as the splitters are apart
  if (links.size() <= most_jumping) return jump_to_root(exec, links, op);

  const Splitters<Node> splitters(links.size(), spacing_bits, seed);
  auto result = exec.template allocate<L>(links.size());
  auto reduced = exec.template allocate<L>(splitters.count());
  L* climbed = result.data();
  L* smaller = reduced.data();
  const auto start = [=] UNSPOOL_KERNEL(std::size_t node) { return links[node]; };
  const auto climbs = [=] UNSPOOL_KERNEL(std::size_t node, const L& link) -> bool {
    return (link.up >= 0) & (link.up != static_cast<Node>(node)) & !splitters.contains(link.up < 0 ? 0 : link.up);
  };
  const auto step = [=] UNSPOOL_KERNEL(const L& link) {
    const L above = links[link.up];
    return L{op(above.value, link.value), above.up};
  };
  for_each_chain(exec, links.size(), start, climbs, step, [=] UNSPOOL_KERNEL(std::size_t i, L link) {
    const auto node = static_cast<Node>(i);
    link.up = link.up < 0 || link.up == node ? -1 : splitters.block_of(link.up);
    climbed[i] = link;
    if (splitters.contains(node)) smaller[splitters.block_of(node)] = link;
  });

  const auto solved = fold_to_root(exec, reduced.view(), op, mix(seed));
  const L* above = solved.data();
  const auto complete = [=] UNSPOOL_KERNEL(std::size_t i) {
    const L link = climbed[i];
    return link.up < 0 ? link : L{op(above[link.up].value, link.value), -1};
  };
  for_each<2>(exec, links.size(), complete, [=] UNSPOOL_KERNEL(std::size_t i, const L& link) { climbed[i] = link; });
  return result;
}

}  // namespace unspool::detail
