#pragma once

// The parallel steps that reading and writing are made of.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "../exec/faulted_in.hpp"
#include "source.hpp"

namespace unspool::io {

constexpr std::size_t pieces_of(std::size_t size, std::size_t piece) { return (size + piece - 1) / piece; }

/// Spreads the bits of a key over the whole word.
constexpr std::uint64_t scramble(std::uint64_t key) {
  key = (key ^ (key >> 32)) * 0x9E37'79B9'7F4A'7C15;
  key = (key ^ (key >> 29)) * 0xD6E8'FEB8'6659'FD93;
  return key ^ (key >> 32);
}

/// Hashes two words with one multiplication, whose halves are folded together.
constexpr std::uint64_t hash_pair(std::uint64_t first, std::uint64_t second) {
  const auto product = static_cast<__uint128_t>(first ^ 0x9E37'79B9'7F4A'7C15) * (second ^ 0xD6E8'FEB8'6659'FD93);
  return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
}

inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // or GCC drops calls to a function that only prefetches
}

template <class Work>
void for_each_index(const Cpu& cpu, std::size_t size, Work work) {
  cpu.parallel_for(size, grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) work(index);
  });
}

/// Runs large tasks so that those running at once lie far apart. Neighbours would fault on the same huge page, and
/// each of them would clear one.
template <class Work>
void for_each_spread(const Cpu& cpu, std::size_t tasks, Work work) {
  const std::size_t lanes = std::min<std::size_t>(tasks, 2 * cpu.threads() - 1);
  if (lanes == 0) return;
  const std::size_t lane_length = pieces_of(tasks, lanes);
  cpu.parallel_for(lanes * lane_length, 1, [&](std::size_t turn, std::size_t /*end*/) {
    if (const std::size_t task = turn % lanes * lane_length + turn / lanes; task < tasks) work(task);
  });
}

template <class Make>
auto tabulate(const Cpu& cpu, std::size_t size, Make make) {
  auto elements = cpu.allocate<decltype(make(size))>(size);
  for_each_index(cpu, size, [&, out = elements.data()](std::size_t index) { out[index] = make(index); });
  return elements;
}

template <class Test>
std::optional<std::size_t> find_first(const Cpu& cpu, std::size_t size, Test test) {
  std::atomic<std::size_t> first = size;
  cpu.parallel_for(size, grain, [&](std::size_t index, std::size_t end) {
    std::size_t known = first;
    if (known < index) return;
    while (index < end && !test(index)) ++index;
    while (index < end && index < known && !first.compare_exchange_weak(known, index)) {
    }
  });
  return first < size ? std::optional{first.load()} : std::nullopt;
}

/// `make(index)` for each index that passes `keep`, in order.
template <class Keep, class Make>
auto collect(const Cpu& cpu, std::size_t size, Keep keep, Make make) {
  std::vector<std::size_t> starts(pieces_of(size, grain) + 1);
  cpu.parallel_for(size, grain, [&](std::size_t begin, std::size_t end) {
    std::size_t count = 0;
    for (std::size_t index = begin; index < end; ++index) count += keep(index) ? 1 : 0;
    starts[begin / grain + 1] = count;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  auto kept = cpu.allocate<decltype(make(size))>(starts.back());
  cpu.parallel_for(size, grain, [&](std::size_t begin, std::size_t end) {
    auto* out = kept.data() + starts[begin / grain];
    for (std::size_t index = begin; index < end; ++index) {
      if (keep(index)) *out++ = make(index);
    }
  });
  return kept;
}

template <class T>
struct Buckets {
  Buffer<T> items;
  std::vector<std::size_t> starts;

  [[nodiscard]] std::size_t count() const noexcept { return starts.size() - 1; }
  [[nodiscard]] std::span<T> operator[](std::size_t bucket) {
    return items.span().subspan(starts[bucket], starts[bucket + 1] - starts[bucket]);
  }
};

/// Enough buckets that each fits a core's cache, and few enough that filling them all at once is quick.
constexpr std::size_t bucket_count_for(std::size_t size) { return std::clamp<std::size_t>(size >> 14, 1, 2048); }

/// Puts `make(index)` into bucket `bucket_of(index)`, keeping their order within each of the `count` buckets.
template <class BucketOf, class Make>
auto into_buckets(const Cpu& cpu, std::size_t size, std::size_t count, BucketOf bucket_of, Make make) {
  const std::size_t piece = std::max(grain / 8, pieces_of(size, 4 * static_cast<std::size_t>(cpu.threads())));
  std::vector<std::vector<std::size_t>> next(pieces_of(size, piece), std::vector<std::size_t>(count));
  auto bucket = cpu.allocate<std::uint16_t>(size);
  cpu.parallel_for(size, piece, [&](std::size_t begin, std::size_t end) {
    std::vector<std::size_t>& sizes = next[begin / piece];
    for (std::size_t index = begin; index < end; ++index) ++sizes[bucket.data()[index] = bucket_of(index)];
  });

  Buckets<decltype(make(size))> buckets{detail::faulted_in<decltype(make(size))>(cpu, size), {0}};
  for (std::size_t each = 0, start = 0; each < count; ++each) {
    for (std::vector<std::size_t>& sizes : next) start += std::exchange(sizes[each], start);
    buckets.starts.push_back(start);
  }
  cpu.parallel_for(size, piece, [&, out = buckets.items.data()](std::size_t begin, std::size_t end) {
    std::vector<std::size_t>& places = next[begin / piece];
    for (std::size_t index = begin; index < end; ++index) out[places[bucket.data()[index]]++] = make(index);
  });
  return buckets;
}

/// A sample sort, for items that are all different.
template <class T>
Buffer<T> sorted(const Cpu& cpu, std::span<const T> items) {
  constexpr std::size_t oversampling = 8;
  const std::size_t count = bucket_count_for(items.size());
  std::vector<T> sample((count - 1) * oversampling);
  for (std::size_t index = 0; index < sample.size(); ++index) sample[index] = items[scramble(index) % items.size()];
  std::sort(sample.begin(), sample.end());
  std::vector<T> splitters;
  for (std::size_t index = oversampling / 2; index < sample.size(); index += oversampling) {
    splitters.push_back(sample[index]);
  }

  // Unlike std::upper_bound, this search has no branch to mispredict.
  const auto bucket_of = [&](std::size_t index) {
    std::size_t bucket = 0;
    for (std::size_t left = count; left > 1; left -= left / 2) {
      bucket += left / 2 * static_cast<std::size_t>(splitters[bucket + left / 2 - 1] < items[index]);
    }
    return bucket;
  };
  auto buckets = into_buckets(cpu, items.size(), count, bucket_of, [&](std::size_t index) { return items[index]; });
  cpu.parallel_for(count, 1, [&](std::size_t bucket, std::size_t /*end*/) {
    std::sort(buckets[bucket].begin(), buckets[bucket].end());
  });
  return std::move(buckets.items);
}

}  // namespace unspool::io
