// Compresses lists: turns the ids into gaps, then sizes and packs each block on a thread of its own.

#include <string>

#include "exec/faulted_in.hpp"
#include "exec/search_sorted.hpp"
#include "postings/offsets.hpp"
#include "postings/pack_block.hpp"
#include "unspool/postings.hpp"

namespace unspool {
namespace detail {

template <class Exec>
SharedArray<std::uint32_t> bring_home(const Exec& exec, Buffer<std::uint32_t> array) {
  if constexpr (std::is_same_v<Exec, Cpu>) {
    return {std::move(array)};
  } else {
    auto copy = faulted_in<std::uint32_t>(Cpu{}, array.size());
    exec.copy(copy.data(), array.data(), array.view().size_bytes());
    exec.wait();
    return {std::move(copy)};
  }
}

/// `values` is a whole number of blocks.
template <class Exec>
PackedBlocks pack_blocks(const Exec& exec, Codec codec, std::span<const std::uint32_t> values) {
  const Phase phase(exec, "pack", {.streamed = 2 * values.size_bytes()});
  const std::size_t blocks = values.size() / block_length;
  const auto starts = offsets_of(exec, blocks, [=] UNSPOOL_KERNEL(std::size_t block) {
    BitCounter counter;
    pack_block(codec, &values[block * block_length], counter);
    return ceil_div(counter.bits, 32);
  });
  const std::size_t size = total_of(exec, starts);
  if (size > UINT32_MAX) throw Error("one segment holds at most 16 GiB of compressed ids: append the lists in parts");
  auto words = exec.template allocate<std::uint32_t>(size);
  const std::uint64_t* start = starts.data();
  std::uint32_t* word = words.data();
  auto offsets = tabulate<std::uint32_t, 1>(exec, blocks + 1, [=] UNSPOOL_KERNEL(std::size_t block) {
    if (block < blocks) {
      BitWriter writer(word + start[block]);
      pack_block(codec, &values[block * block_length], writer);
      writer.fill_word();
    }
    return static_cast<std::uint32_t>(start[block]);
  });
  return {bring_home(exec, std::move(offsets)), bring_home(exec, std::move(words))};
}

/// Lists as the continuation of earlier ones.
struct ContinuedLists {
  PostingLists lists;
  Continuation continuation;

  [[nodiscard]] UNSPOOL_HD std::uint64_t count(std::size_t list) const {
    return lists.offsets[list + 1] - lists.offsets[list];
  }
  [[nodiscard]] UNSPOOL_HD std::size_t list_of(std::size_t posting) const {
    return range_holding(lists.offsets.data(), lists.offsets.size() - 1, posting);
  }
  /// How far a posting lies past the end of what its list had before; negative if it does not.
  [[nodiscard]] UNSPOOL_HD std::int64_t advance(std::size_t list, std::size_t posting) const {
    return std::int64_t{lists.ids[posting]} + continuation.first_document -
           (continuation.ends.empty() ? 0 : continuation.ends[list]);
  }
};

template <class Exec>
void check_offsets(const Exec& exec, const PostingLists& lists, const Continuation& continuation) {
  const std::size_t size = lists.size();
  const std::size_t postings = lists.ids.size();
  const auto fits = [](auto array, std::size_t wanted) { return array.empty() || array.size() == wanted; };
  if (size > INT32_MAX) throw Error("there may be at most 2147483647 lists");
  if (!fits(lists.frequencies, postings)) throw Error("there must be one frequency a posting, or none");
  if (!fits(continuation.terms, size) || !fits(continuation.ends, size)) {
    throw Error("a continuation must have one entry a list, or none");
  }
  if (size == 0 && postings > 0) throw Error("there are postings but no lists");
  const std::uint64_t* offset = lists.offsets.data();
  const std::size_t list = find_first(exec, size, [=] UNSPOOL_KERNEL(std::size_t i) {
    return offset[i] > offset[i + 1] || (i == 0 && offset[0] != 0) || (i + 1 == size && offset[size] != postings);
  });
  if (list < size) {
    throw InvalidInput("the offsets do not rise from 0 to the number of postings, at list " + std::to_string(list),
                       list);
  }
}

/// Room for so many numbers, and then zeros up to the end of a block.
template <class Exec>
Buffer<std::uint32_t> whole_blocks(const Exec& exec, std::size_t size) {
  auto values = exec.template allocate<std::uint32_t>(ceil_div(size, block_length) * block_length);
  if (size < values.size()) fill_bytes(exec, values.data() + size, (values.size() - size) * sizeof(std::uint32_t), 0);
  return values;
}

struct ListChecks {
  std::uint64_t falls;   ///< lists whose first id does not exceed the id before it
  std::uint64_t faults;  ///< lists that start too early or end too late

  UNSPOOL_HD ListChecks operator+(const ListChecks& other) const {
    return {falls + other.falls, faults + other.faults};
  }
};

/// Each gap less 1, with zeros up to the end of the last block.
template <class Exec>
Buffer<std::uint32_t> checked_gaps(const Exec& exec, const ContinuedLists& input) {
  const std::span<const std::uint32_t> ids = input.lists.ids;
  const std::size_t size = ids.size();
  const Phase phase(exec, "take the gaps", {.streamed = 2 * ids.size_bytes()});
  auto gaps = whole_blocks(exec, size);
  std::uint32_t* gap = gaps.data();

  // The ids may fall only where a list starts, so it is enough to count the falls.
  const std::uint32_t bound = most_documents - input.continuation.first_document;
  const auto take_gap = [=] UNSPOOL_KERNEL(std::size_t before) -> std::uint64_t {
    gap[before + 1] = ids[before + 1] - ids[before] - 1;
    return ids[before + 1] <= ids[before];
  };
  const std::uint64_t falls = reduce(exec, size - std::min<std::size_t>(size, 1), std::uint64_t{0}, take_gap, Plus{});
  const auto start_list = [=] UNSPOOL_KERNEL(std::size_t list) {
    if (input.count(list) == 0) return ListChecks{};
    const std::size_t first = input.lists.offsets[list];
    gap[first] = static_cast<std::uint32_t>(input.advance(list, first));
    return ListChecks{first > 0 && ids[first] <= ids[first - 1],
                      input.advance(list, first) < 0 || ids[input.lists.offsets[list + 1] - 1] >= bound};
  };
  const ListChecks checks = reduce(exec, input.lists.size(), ListChecks{}, start_list, Plus{});
  const bool is_sound = checks.falls == falls && checks.faults == 0;
  const std::size_t bad = find_first(exec, is_sound ? 0 : size, [=] UNSPOOL_KERNEL(std::size_t i) {
    const std::size_t list = input.list_of(i);
    return ids[i] >= bound || (input.lists.offsets[list] == i ? input.advance(list, i) < 0 : ids[i] <= ids[i - 1]);
  });
  if (!is_sound) {
    throw InvalidInput("the id of posting " + std::to_string(bad) +
                           " must exceed the one before in its list, and be below " + std::to_string(most_documents),
                       bad);
  }
  return gaps;
}

template <class Exec>
void describe_extents(const Exec& exec, const ContinuedLists& input, Segment& segment) {
  const auto numbers = offsets_of<std::uint32_t>(
      exec, input.lists.size(), [=] UNSPOOL_KERNEL(std::size_t list) { return input.count(list) > 0; });
  const std::size_t extents = total_of(exec, numbers);
  auto columns = exec.template allocate<std::uint32_t>(3 * extents);
  const std::uint32_t* number = numbers.data();
  std::uint32_t* cell = columns.data();
  for_each(exec, input.lists.size(), [=] UNSPOOL_KERNEL(std::size_t list) {
    if (input.count(list) == 0) return;
    cell[number[list]] = input.continuation.terms.empty() ? list : input.continuation.terms[list];
    cell[extents + number[list]] = input.count(list);
    cell[2 * extents + number[list]] = input.advance(list, input.lists.offsets[list + 1] - 1) + 1;
  });
  const auto home = std::make_shared<SharedArray<std::uint32_t>>(bring_home(exec, std::move(columns)));
  segment.terms = {home->first(extents), home};
  segment.counts = {home->subspan(extents, extents), home};
  segment.gap_sums = {home->last(extents), home};
}

template <class Exec>
Buffer<std::uint32_t> block_bases(const Exec& exec, const ContinuedLists& input) {
  return tabulate<std::uint32_t, 1>(
      exec, ceil_div(input.lists.ids.size(), block_length), [=] UNSPOOL_KERNEL(std::size_t block) {
        const std::size_t first = block * block_length;
        const std::size_t list = input.list_of(first);
        return static_cast<std::uint32_t>(input.lists.offsets[list] == first ? 0 : input.advance(list, first - 1) + 1);
      });
}

/// Each frequency less 1, modulo 2^32.
template <class Exec>
Buffer<std::uint32_t> lowered(const Exec& exec, std::span<const std::uint32_t> frequencies) {
  auto values = whole_blocks(exec, frequencies.size());
  std::uint32_t* value = values.data();
  for_each(exec, frequencies.size(), [=] UNSPOOL_KERNEL(std::size_t i) { value[i] = frequencies[i] - 1; });
  return values;
}

}  // namespace detail

template <Executor Exec>
Segment encode_postings(const Exec& exec, const PostingLists& lists, Codec codec, const Continuation& continuation) {
  detail::check_offsets(exec, lists, continuation);
  const detail::ContinuedLists input{lists, continuation};
  Segment segment{codec, lists.ids.size()};
  segment.gaps = detail::pack_blocks(exec, codec, detail::checked_gaps(exec, input).view());
  segment.bases = detail::bring_home(exec, detail::block_bases(exec, input));
  detail::describe_extents(exec, input, segment);
  if (!lists.frequencies.empty()) {
    segment.frequencies = detail::pack_blocks(exec, codec, detail::lowered(exec, lists.frequencies).view());
  }
  return segment;
}

template Segment encode_postings(const Target&, const PostingLists&, Codec, const Continuation&);

}  // namespace unspool
