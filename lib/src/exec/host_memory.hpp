#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "unspool/buffer.hpp"

namespace unspool::detail {

/// Cuts large blocks from huge pages, and keeps those for reuse: faults and TLB misses would otherwise dominate.
class HostMemory final : public Memory {
 public:
  ~HostMemory() override { drop_spares(); }

  void hold_at_most(std::size_t bytes);

 private:
  void* try_allocate(std::size_t bytes) override;
  void deallocate(void* block, std::size_t bytes) noexcept override;

  void add_spare(std::byte* block, std::size_t bytes);
  std::byte* take_spare(std::size_t bytes);
  void drop_spares();

  std::mutex mutex_;
  std::map<std::byte*, std::size_t> spares_;  ///< their sizes; no two touch
  std::size_t spare_bytes_ = 0;
  std::size_t most_bytes_ = SIZE_MAX;
};

}  // namespace unspool::detail
