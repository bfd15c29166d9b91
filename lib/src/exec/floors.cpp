#include <chrono>

#include "exec/random_reads.hpp"
#include "unspool/profile.hpp"

namespace unspool {
namespace detail {

/// The quickest of a few runs, of which the first warms the caches.
template <class Exec, class Work>
double least_seconds(const Exec& exec, Work work) {
  std::chrono::duration<double> least = std::chrono::hours(1);
  for (int run = 0; run < 3; ++run) {
    exec.wait();
    const auto start = std::chrono::steady_clock::now();
    work();
    exec.wait();
    least = std::min<std::chrono::duration<double>>(least, std::chrono::steady_clock::now() - start);
  }
  return least.count();
}

/// Reads `count` words of a table of zeros at random. The store only keeps the compiler from dropping the reads.
template <class Exec>
void gather(const Exec& exec, std::span<std::uint32_t> table, std::size_t count) {
  read_at_random(exec, table, count, [=] UNSPOOL_KERNEL(std::size_t, std::uint32_t word) {
    if (word != 0) table[0] = word;
  });
}

}  // namespace detail

template <Executor Exec>
double floor_seconds(const Exec& exec, Traffic traffic) {
  if (traffic.bytes() == 0) return 0;
  // Far past the caches, time grows in proportion, so a sample will do.
  constexpr std::size_t largest = std::size_t{1} << 28;
  const std::size_t scale = detail::ceil_div(traffic.bytes(), largest);
  const std::size_t copied = traffic.streamed / 2 / scale;
  const auto from = detail::filled<std::byte>(exec, copied, 0);
  auto to = exec.template allocate<std::byte>(copied);
  auto table = detail::filled<std::uint32_t>(exec, std::min(traffic.table, largest) / 4 + 1, 0);
  const auto move = [&] {
    exec.copy(to.data(), from.data(), copied);
    detail::gather(exec, table.span(), traffic.scattered / scale);
  };
  return static_cast<double>(scale) * detail::least_seconds(exec, move);
}

template double floor_seconds(const Target&, Traffic);

}  // namespace unspool
