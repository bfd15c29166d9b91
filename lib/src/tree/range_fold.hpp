#pragma once

// Combines any range of an array with a commutative operator, and never subtracts. Each level holds the totals of the
// groups of the one below, and each element the combination from its group's start and to its group's end.

#include "unspool/detail/scatter.hpp"
#include "unspool/tree.hpp"

namespace unspool::detail {

template <class T, class Op>
struct RangeFolds {
  static constexpr std::uint32_t group = 16;

  const T* value;
  const T* from_start;
  const T* to_end;
  std::uint32_t size;
  T identity;
  Op op;

  /// A fold under way, with a range of one level left. Both ends are included.
  struct Fold {
    T total;
    std::uint32_t first;
    std::uint32_t last;
    std::uint32_t level;  ///< where it starts
    std::uint32_t width;

    [[nodiscard]] UNSPOOL_HD bool spans_groups() const { return first / group < last / group; }
  };

  [[nodiscard]] UNSPOOL_HD Fold start(std::uint32_t first, std::uint32_t last) const {
    return {identity, first, last, 0, size};
  }

  [[nodiscard]] UNSPOOL_HD Fold rise(const Fold& fold) const {
    return {op(fold.total, op(to_end[fold.level + fold.first], from_start[fold.level + fold.last])),
            fold.first / group + 1, fold.last / group - 1, fold.level + fold.width, (fold.width + group - 1) / group};
  }

  [[nodiscard]] UNSPOOL_HD T finish(Fold fold) const {
    while (fold.spans_groups()) fold = rise(fold);
    for (std::uint32_t i = fold.first; i <= fold.last; ++i) fold.total = op(fold.total, value[fold.level + i]);
    return fold.total;
  }

  UNSPOOL_HD T operator()(std::uint32_t first, std::uint32_t last) const { return finish(start(first, last)); }
};

template <class T, class Op>
struct RangeTable {
  Buffer<T> storage;
  RangeFolds<T, Op> folds;
};

/// The table of the items `make(vertex)`, laid out in preorder.
template <class T, class Item, class Exec, class Make, class Op>
RangeTable<T, Op> tabulate_in_preorder(const Exec& exec, const RootedForest& forest, Make make, Op op, T identity) {
  constexpr std::size_t group = RangeFolds<T, Op>::group;
  const std::size_t size = forest.preorder.size();
  const std::size_t room = size + size / (group - 1) + group;
  auto storage = exec.template allocate<T>(3 * room);
  T* value = storage.data();
  T* from_start = value + room;
  T* to_end = from_start + room;

  const std::uint32_t* preorder = forest.preorder.data();
  permute<Item>(
      exec, size,
      [=] UNSPOOL_KERNEL(std::size_t v) { return std::pair{static_cast<std::int32_t>(preorder[v]), make(v)}; },
      [=] UNSPOOL_KERNEL(std::size_t place, const Item& item) { value[place] = item; });

  for (std::size_t level = 0, width = size; width > 1; level += width, width = ceil_div(width, group)) {
    for_each(exec, width, [=] UNSPOOL_KERNEL(std::size_t i) {
      const std::size_t start = i / group * group;
      T before = identity;
      T after = identity;
      for (std::size_t j = start; j < std::min(start + group, width); ++j) {
        if (j <= i) before = op(before, value[level + j]);
        if (j >= i) after = op(after, value[level + j]);
      }
      from_start[level + i] = before;
      to_end[level + i] = after;
      if (i == start) value[level + width + i / group] = after;
    });
  }
  return {std::move(storage), {value, from_start, to_end, static_cast<std::uint32_t>(size), identity, op}};
}

}  // namespace unspool::detail
