#include "floors.hpp"

#include "exec/random_reads.hpp"

namespace unspool::bench {

template <Executor Exec>
void random_gather(const Exec& exec, std::span<const std::uint32_t> from, std::span<std::uint32_t> to) {
  detail::read_at_random(exec, from, to.size(),
                         [=] UNSPOOL_KERNEL(std::size_t i, std::uint32_t word) { to[i] = word; });
}

template void random_gather(const Target&, std::span<const std::uint32_t>, std::span<std::uint32_t>);

}  // namespace unspool::bench
