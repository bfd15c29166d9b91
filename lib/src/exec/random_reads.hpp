#pragma once

#include "unspool/detail/primitives.hpp"

namespace unspool::detail {

/// The floor of an irregular algorithm. For each i below `count`, calls `use(i, word)` with a random word of the table.
template <class Exec, class Use>
void read_at_random(const Exec& exec, std::span<const std::uint32_t> table, std::size_t count, Use use) {
  for_each<4>(
      exec, count, [=] UNSPOOL_KERNEL(std::size_t i) { return table[(mix(i) >> 33) * table.size() >> 31]; }, use);
}

}  // namespace unspool::detail
