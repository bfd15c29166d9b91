#pragma once

// The weight of a forest or a cut. It is summed in integers, so the order of the additions does not matter.

#include "exec/numbers.hpp"
#include "unspool/detail/primitives.hpp"

namespace unspool::detail {

template <class T>
struct Total {
  T sum;
  std::size_t terms;

  UNSPOOL_HD Total operator+(const Total& other) const { return {sum + other.sum, terms + other.terms}; }
};

/// The sum of `term(weight)` over the first `count` edges, and that count.
template <class T, class Exec, Number Weight, class Term>
Total<T> add_up(const Exec& exec, std::span<const Weight> weights, const EdgeId* edge, Count count, Term term) {
  const auto one = [=] UNSPOOL_KERNEL(std::size_t i) {
    const std::size_t size = count.get();
    if (size == 0) return Total<T>{};
    const T value = term(weight_at(weights, edge[std::min(i, size - 1)]));
    return i < size ? Total<T>{value, 1} : Total<T>{};
  };
  return reduce(exec, count.bound, Total<T>{}, one, Plus{});
}

/// The finite and the infinite part of some reals. Adding takes the greatest magnitude of the first.
struct Extent {
  double magnitude;
  double infinities;

  UNSPOOL_HD Extent operator+(const Extent& other) const {
    return {std::max(magnitude, other.magnitude), Add{}(infinities, other.infinities)};
  }
};

template <class Exec, Number Weight>
Total<std::int64_t> integer_total(const Exec& exec, std::span<const Weight> weights, const EdgeId* edges, Count count) {
  const auto [sum, terms] =
      add_up<WideSum<Weight>>(exec, weights, edges, count, [] UNSPOOL_KERNEL(Weight w) { return w; });
  if (!fits_sum(sum)) throw Overflow("the total weight overflows 64 bits");
  return {static_cast<std::int64_t>(sum), terms};
}

/// In fixed point, with 94 bits below the greatest magnitude.
template <class Exec, Number Weight>
Total<double> real_total(const Exec& exec, std::span<const Weight> weights, const EdgeId* edges, Count count) {
  const auto [extent, terms] = add_up<Extent>(exec, weights, edges, count, [] UNSPOOL_KERNEL(double w) {
    return std::isinf(w) ? Extent{0, w} : Extent{std::abs(w), 0};
  });
  if (extent.infinities != 0 || extent.magnitude == 0) return {extent.infinities, terms};

  constexpr int half = 47;
  const int exponent = std::ilogb(extent.magnitude) + 1;
  // The scale of the smallest weights is too great for one double.
  const int shift = half - exponent;
  const double scale = std::ldexp(1.0, shift / 2);
  const double rest_of_scale = std::ldexp(1.0, shift - shift / 2);
  const auto fixed = [=] UNSPOOL_KERNEL(double w) {
    const double scaled = w * scale * rest_of_scale;
    const double high = std::trunc(scaled);
    const auto low = static_cast<std::int64_t>((scaled - high) * (1LL << half));
    return Int128{static_cast<std::int64_t>(high)} * (1LL << half) + low;
  };
  const Int128 sum = add_up<Int128>(exec, weights, edges, terms, fixed).sum;
  return {std::ldexp(static_cast<double>(sum), exponent - 2 * half), terms};
}

template <class Exec, Number Weight>
Total<Sum<Weight>> total_weight(const Exec& exec, std::span<const Weight> weights, const EdgeId* edges, Count count) {
  if constexpr (std::is_integral_v<Weight>) {
    return integer_total(exec, weights, edges, count);
  } else {
    return real_total(exec, weights, edges, count);
  }
}

}  // namespace unspool::detail
