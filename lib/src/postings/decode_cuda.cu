// The GPU's decoding loops. A warp takes a few consecutive blocks, four at a time, and turns its threads' runs round
// in shared memory, so that its stores are whole lines.

#include "exec/streaming.hpp"
#include "postings/decode.hpp"
#include "unspool/block_decoder.cuh"
#include "unspool/detail/primitives.hpp"

namespace unspool::detail {
namespace {

constexpr int decoder_warps = 4;
constexpr int decoder_threads = decoder_warps * warp_size;
/// Thread blocks on one multiprocessor. Turing's holds only 1,024 threads.
#if __CUDA_ARCH__ == 750
constexpr int resident_decoders = 8;
#else
constexpr int resident_decoders = 10;
#endif
constexpr std::uint32_t blocks_per_step = warp_size / runs_per_block;
constexpr std::uint32_t step_length = blocks_per_step * block_length;

/// How blocks or pieces are dealt out to the warps.
struct Deal {
  std::uint32_t size;
  std::uint32_t per_warp;

  /// A warp that takes many has many reads in flight, but a small job needs all the warps that it can get.
  Deal(const Cuda& gpu, std::size_t items, std::size_t most_steps)
      : size(items),
        per_warp(blocks_per_step *
                 std::clamp<std::size_t>(items / blocks_per_step / (concurrency(gpu) / warp_size), 1, most_steps)) {
    if (items > INT32_MAX) throw Error("a batch may have at most 2147483647 pieces of blocks");
  }

  [[nodiscard]] Grid grid() const { return {ceil_div(size, decoder_warps * per_warp), decoder_threads}; }

  /// This warp's range. After a shuffle the compiler knows that the warp stays together.
  [[nodiscard]] __device__ std::pair<std::uint32_t, std::uint32_t> share() const {
    const std::uint32_t first =
        (blockIdx.x * decoder_warps + __shfl_sync(whole_warp, threadIdx.x / warp_size, 0)) * per_warp;
    return {first, std::min(first + per_warp, size)};
  }
};

template <Codec C>
__device__ typename BlockDecoder<C>::Storage& warp_storage() {
  __shared__ typename BlockDecoder<C>::Storage storage[decoder_warps];
  return storage[threadIdx.x / warp_size];
}

/// The values of a warp's four blocks in shared memory, swizzled so that neither side meets a bank conflict.
class Exchange {
 public:
  __device__ Exchange(void* storage, const RunValues& values) : quads_(static_cast<uint4*>(storage)) {
#pragma unroll
    for (std::uint32_t k = 0; k < run_length; k += 4) {
      quad(lane_id() * 4 + k / 4) = {values[k], values[k + 1], values[k + 2], values[k + 3]};
    }
    __syncwarp();
  }

  __device__ void store_all(std::uint32_t* aligned) const {
#pragma unroll
    for (std::uint32_t i = 0; i < step_length / 4; i += warp_size) {
      store_once(reinterpret_cast<uint4*>(aligned) + i + lane_id(), quad(i + lane_id()));
    }
  }

  /// Stores the slots [from, to) of each block, where slot 0 would go to `start`. Each thread passes its own block's.
  __device__ void store_slots(std::uint32_t* output, std::uint64_t start, std::uint32_t from, std::uint32_t to) const {
#pragma unroll
    for (std::uint32_t group = 0; group < blocks_per_step; ++group) {
      std::uint32_t* target = output + of_group(start, group);
      const std::uint32_t window = of_group(from << 16 | to, group);
#pragma unroll
      for (std::uint32_t row = 0; row < block_length; row += warp_size) {
        const std::uint32_t slot = row + lane_id();
        if (slot >= window >> 16 && slot < (window & 0xFFFF)) target[slot] = value(group, slot);
      }
    }
  }

  /// Stores a block in which each extent has a place of its own.
  __device__ void scatter(const PostingsView& postings, std::uint32_t group, std::size_t block,
                          std::uint32_t* output) const {
    const BlockHeader header = postings.headers[block];
    const auto heads = std::bit_cast<std::array<std::uint32_t, head_words>>(
        __ldg(reinterpret_cast<const uint4*>(postings.heads) + block));
    std::array<std::uint64_t, head_words> shifts;
    std::uint32_t extent = header.extent;
#pragma unroll
    for (std::uint32_t row = 0; row < head_words; ++row) {
      shifts[row] = __ldg(&postings.placements[extent + __popc(heads[row] << (31 - lane_id()))].shift);
      extent += __popc(heads[row]);
    }
#pragma unroll
    for (std::uint32_t row = 0; row < head_words; ++row) {
      const std::uint32_t slot = row * warp_size + lane_id();
      if (slot < header.place.postings) output[block * block_length + slot + shifts[row]] = value(group, slot);
    }
  }

 private:
  template <class T>
  __device__ static T of_group(T value, std::uint32_t group) {
    return __shfl_sync(whole_warp, value, group * runs_per_block);
  }
  __device__ uint4& quad(std::uint32_t i) const { return quads_[i ^ (i >> 3 & 3)]; }
  __device__ std::uint32_t value(std::uint32_t group, std::uint32_t slot) const {
    return reinterpret_cast<const std::uint32_t*>(&quad((group * block_length + slot) / 4))[slot % 4];
  }

  uint4* quads_;
};

template <Codec C>
__device__ void prefetch(const BlockDecoder<C>& decoder, const PostingsView& postings, Field field,
                         std::uint32_t block) {
  field == Field::ids ? decoder.prefetch(block) : decoder.prefetch(postings.frequency_places[block]);
}

template <Codec C>
__global__ void __launch_bounds__(decoder_threads, resident_decoders)
    blocks_kernel(const __grid_constant__ PostingsView postings, Field field, Deal deal, std::uint32_t* output) {
  follow_stream();
  const BlockDecoder<C> decoder(postings, warp_storage<C>());
  const bool streams = postings.in_order && reinterpret_cast<std::uintptr_t>(output) % sizeof(uint4) == 0;
  const auto [start, last] = deal.share();
  if (const std::uint32_t block = start + lane_id(); block < last) prefetch(decoder, postings, field, block);

  for (std::uint32_t first = start; first < last; first += blocks_per_step) {
    const std::uint32_t wanted = first + lane_id() / runs_per_block;
    const std::uint32_t block = std::min(wanted, last - 1);
    const Exchange exchange(&warp_storage<C>(),
                            field == Field::ids ? decoder.decode(block).ids : decoder.frequencies(block));
    if (streams && std::size_t{first} * block_length + step_length <= postings.postings) {
      exchange.store_all(output + std::size_t{first} * block_length);
      continue;
    }
    const BlockHeader header = postings.headers[block];
    const bool scatters = header.place.is_shared && wanted < last;
    exchange.store_slots(output, std::size_t{block} * block_length + postings.placements[header.extent].shift, 0,
                         scatters || wanted >= last ? 0 : header.place.postings);
    for (auto lanes = __ballot_sync(whole_warp, scatters) & 0x01010101; lanes != 0; lanes &= lanes - 1) {
      const std::uint32_t group = lowest_bit(lanes) / runs_per_block;
      exchange.scatter(postings, group, first + group, output);
    }
  }
}

template <Codec C>
__global__ void __launch_bounds__(decoder_threads, resident_decoders)
    pieces_kernel(const __grid_constant__ PostingsView postings, Field field, const Piece* pieces, Deal deal,
                  std::uint32_t* output) {
  follow_stream();
  const BlockDecoder<C> decoder(postings, warp_storage<C>());
  const auto [start, last] = deal.share();
  if (const std::uint32_t i = start + lane_id(); i < last) prefetch(decoder, postings, field, pieces[i].block);

  for (std::uint32_t first = start; first < last; first += blocks_per_step) {
    const std::uint32_t wanted = first + lane_id() / runs_per_block;
    const Piece piece = pieces[std::min(wanted, last - 1)];
    const Exchange exchange(&warp_storage<C>(), field == Field::ids
                                                    ? decoder.decode_from(piece.block, piece.from, piece.base)
                                                    : decoder.frequencies(piece.block));
    exchange.store_slots(output, piece.output - piece.from, piece.from, wanted < last ? piece.to : 0);
  }
}

template <Codec C>
__global__ void __launch_bounds__(decoder_threads, resident_decoders)
    sum_kernel(const __grid_constant__ PostingsView postings, Deal deal, std::uint64_t* total) {
  using Reduce = cub::BlockReduce<std::uint64_t, decoder_threads>;
  __shared__ typename Reduce::TempStorage storage;
  follow_stream();
  std::uint64_t sum = 0;
  const BlockDecoder<C> decoder(postings, warp_storage<C>());
  const auto [start, last] = deal.share();
  decoder.for_each_run(start, last, [&](std::uint32_t /*block*/, PostingRun run) {
    if (__any_sync(whole_warp, run.count < run_length)) {
#pragma unroll
      for (std::uint32_t k = 0; k < run_length; ++k) run.ids[k] = k < run.count ? run.ids[k] : 0;
    }
#pragma unroll
    for (std::uint32_t k = 0; k < run_length; ++k) sum += run.ids[k];
  });
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0) atomic_add(total, sum);
}

}  // namespace

void decode_blocks(const Cuda& gpu, const PostingsView& postings, Field field, std::uint32_t* output) {
  const Deal deal(gpu, postings.blocks, 2);
  with_codec(postings.codec,
             [&](auto codec) { launch(gpu, deal.grid(), blocks_kernel<codec.value>, postings, field, deal, output); });
}

void decode_pieces(const Cuda& gpu, const PostingsView& postings, Field field, std::span<const Piece> pieces,
                   std::uint32_t* output) {
  const Deal deal(gpu, pieces.size(), 4);
  with_codec(postings.codec, [&](auto codec) {
    launch(gpu, deal.grid(), pieces_kernel<codec.value>, postings, field, pieces.data(), deal, output);
  });
}

std::uint64_t sum_blocks(const Cuda& gpu, const PostingsView& postings) {
  const Deal deal(gpu, postings.blocks, 8);
  auto total = filled<std::uint64_t>(gpu, 1, 0);
  with_codec(postings.codec,
             [&](auto codec) { launch(gpu, deal.grid(), sum_kernel<codec.value>, postings, deal, total.data()); });
  return read(gpu, total.data());
}

}  // namespace unspool::detail
