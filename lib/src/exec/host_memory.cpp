#include "exec/host_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "exec/faulted_in.hpp"

namespace unspool::detail {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t grain = std::size_t{64} << 10;  // whole pages of any usual size

/// Smaller blocks come from malloc. AddressSanitizer sees only those.
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t least_mapped = SIZE_MAX;
#else
constexpr std::size_t least_mapped = 4 * grain;
#endif

std::size_t round_up(std::size_t bytes, std::size_t step) { return (bytes + step - 1) / step * step; }

/// The block ends on a huge page. Linux maps downwards, so it tends to touch the one before, and the two can merge.
std::byte* map_aligned(std::size_t bytes) {
  void* mapped = mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const std::size_t above = (reinterpret_cast<std::uintptr_t>(mapped) + bytes) % huge_page;
  std::byte* block = static_cast<std::byte*>(mapped) + huge_page - above;
  munmap(mapped, huge_page - above);
  if (above != 0) munmap(block + bytes, above);
  return block;
}

}  // namespace

void HostMemory::hold_at_most(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  most_bytes_ = bytes;
  drop_spares();
}

void* HostMemory::try_allocate(std::size_t bytes) {
  if (void* block = nullptr; bytes < least_mapped)
    return posix_memalign(&block, cache_line, bytes) == 0 ? block : nullptr;
  bytes = round_up(bytes, grain);
  const std::scoped_lock lock(mutex_);
  if (std::byte* spare = take_spare(bytes)) return spare;

  // Under a limit, the rest of the last huge page might be waste.
  const std::size_t mapped = most_bytes_ == SIZE_MAX ? round_up(bytes, huge_page) : bytes;
  if (spare_bytes_ > 2 * peak_bytes() + huge_page || bytes_in_use() + spare_bytes_ + mapped > most_bytes_)
    drop_spares();
  std::byte* fresh = nullptr;
  while ((fresh = map_aligned(mapped)) == nullptr) {
    if (spares_.empty()) return nullptr;
    drop_spares();
  }
  madvise(fresh, mapped, MADV_HUGEPAGE);
  add_spare(fresh, mapped);
  return take_spare(bytes);
}

void HostMemory::deallocate(void* block, std::size_t bytes) noexcept {
  if (bytes < least_mapped) return std::free(block);
  const std::scoped_lock lock(mutex_);
  add_spare(static_cast<std::byte*>(block), round_up(bytes, grain));
}

void HostMemory::add_spare(std::byte* block, std::size_t bytes) {
  const auto added = spares_.emplace(block, bytes).first;
  spare_bytes_ += bytes;
  const auto merge_with_next = [&](auto spare) {
    const auto next = std::next(spare);
    if (next == spares_.end() || spare->first + spare->second != next->first) return;
    spare->second += next->second;
    spares_.erase(next);
  };
  merge_with_next(added);
  if (added != spares_.begin()) merge_with_next(std::prev(added));
}

/// From the end of the smallest spare that is large enough, or null.
std::byte* HostMemory::take_spare(std::size_t bytes) {
  const auto size_if_enough = [&](const auto& spare) { return spare.second >= bytes ? spare.second : SIZE_MAX; };
  const auto best = std::ranges::min_element(spares_, {}, size_if_enough);
  if (best == spares_.end() || best->second < bytes) return nullptr;
  spare_bytes_ -= bytes;
  std::byte* block = best->first + (best->second -= bytes);
  if (best->second == 0) spares_.erase(best);
  return block;
}

void HostMemory::drop_spares() {
  for (const auto& [block, bytes] : spares_) munmap(block, bytes);
  spares_.clear();
  spare_bytes_ = 0;
}

}  // namespace unspool::detail
