#pragma once

#include "unspool/executor.hpp"

namespace unspool::detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

/// An array whose huge pages are faulted in now, each by one thread. It suits one that all threads will write all over,
/// or that one thread will fill.
template <class T>
Buffer<T> faulted_in(const Cpu& cpu, std::size_t size) {
  auto elements = cpu.allocate<T>(size);
  cpu.parallel_for(size, huge_page / sizeof(T),
                   [&](std::size_t first, std::size_t /*end*/) { elements.data()[first] = {}; });
  return elements;
}

}  // namespace unspool::detail
