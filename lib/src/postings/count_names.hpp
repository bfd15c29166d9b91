#pragma once

#include "unspool/collection.hpp"
#include "unspool/team.hpp"

namespace unspool::detail {

/// Counts the different names in the two lists of all ranks, which must all call it.
std::size_t count_different(Team& team, const Names& first, const Names& second, const Cpu& cpu);

}  // namespace unspool::detail
