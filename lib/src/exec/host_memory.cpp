#include "exec/host_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

namespace unspool::detail {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

std::size_t whole_pages(std::size_t bytes) { return (bytes + huge_page - 1) / huge_page * huge_page; }

/// Linux maps downwards, so the highest aligned place tends to touch the block before, and the two can merge when free.
std::byte* map_aligned(std::size_t bytes) {
  void* mapped = mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const std::size_t above = reinterpret_cast<std::uintptr_t>(mapped) % huge_page;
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
  void* block = nullptr;
  if (bytes < huge_page) return posix_memalign(&block, cache_line, bytes) == 0 ? block : nullptr;

  const std::size_t whole = whole_pages(bytes);
  const std::scoped_lock lock(mutex_);
  if (std::byte* spare = take_spare(whole)) return spare;
  if (spare_bytes_ > 2 * peak_bytes() || bytes_in_use() + spare_bytes_ + whole > most_bytes_) drop_spares();
  while ((block = map_aligned(whole)) == nullptr) {
    if (spares_.empty()) return nullptr;
    drop_spares();
  }
  // Under a limit, the last huge page would be mostly waste.
  madvise(block, most_bytes_ == SIZE_MAX ? whole : bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return block;
}

void HostMemory::deallocate(void* block, std::size_t bytes) noexcept {
  if (bytes < huge_page) return std::free(block);
  const std::scoped_lock lock(mutex_);
  const auto freed = spares_.emplace(static_cast<std::byte*>(block), whole_pages(bytes)).first;
  spare_bytes_ += freed->second;
  const auto merge_with_next = [&](auto spare) {
    const auto next = std::next(spare);
    if (next == spares_.end() || spare->first + spare->second != next->first) return;
    spare->second += next->second;
    spares_.erase(next);
  };
  merge_with_next(freed);
  if (freed != spares_.begin()) merge_with_next(std::prev(freed));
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
