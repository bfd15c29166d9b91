// The GPU inverts a run with a stable sort by term. A CPU thread does better to move each posting of a batch straight
// to its place, as long as the documents keep their order.

#include <bit>

#include "index/run.hpp"
#include "postings/offsets.hpp"
#include "unspool/detail/phase.hpp"

namespace unspool::indexing {

using namespace detail;

/// Where a document's postings, and the destinations of its batch, lie among those of the whole run.
struct DocumentSpan {
  std::uint32_t first;
  std::uint32_t size;
  std::uint32_t first_destination;
};

template <class Exec>
InvertedRun invert_by_sorting(const Exec& exec, std::span<const ForwardPostings> batches, std::size_t size,
                              std::size_t terms, std::span<const std::uint32_t> order) {
  std::size_t batch_terms = 0;
  for (const ForwardPostings& batch : batches) batch_terms += batch.destinations.size();
  auto occurrences = exec.template allocate<Occurrences>(size);
  auto destinations = exec.template allocate<Destination>(batch_terms);
  std::vector<DocumentSpan> own_spans;
  std::uint32_t first = 0;
  std::uint32_t first_destination = 0;
  for (const ForwardPostings& batch : batches) {
    exec.copy(occurrences.data() + first, batch.occurrences.data(), batch.occurrences.view().size_bytes());
    exec.copy(destinations.data() + first_destination, batch.destinations.data(),
              batch.destinations.view().size_bytes());
    for (std::uint32_t begin = 0; const std::uint32_t end : batch.ends) {
      own_spans.push_back({first + begin, end - begin, first_destination});
      begin = end;
    }
    first += batch.occurrences.size();
    first_destination += batch.destinations.size();
  }
  std::vector<DocumentSpan> ordered_spans;
  for (const std::uint32_t document : order) ordered_spans.push_back(own_spans[document]);
  const auto spans = exec.upload(order.empty() ? own_spans : ordered_spans);

  const DocumentSpan* span = spans.data();
  const auto starts =
      offsets_of<std::uint32_t>(exec, spans.size(), [=] UNSPOOL_KERNEL(std::size_t i) { return span[i].size; });
  auto keys = exec.template allocate<std::uint32_t>(size);
  auto places = exec.template allocate<std::uint32_t>(size);
  auto postings = exec.template allocate<std::uint64_t>(size);
  constexpr std::size_t lanes = std::is_same_v<Exec, Cpu> ? 1 : 32;
  const Occurrences* occurrence = occurrences.data();
  const Destination* destination = destinations.data();
  const std::uint32_t* start = starts.data();
  std::uint32_t* key = keys.data();
  std::uint32_t* place = places.data();
  std::uint64_t* posting = postings.data();
  for_each_task(exec, spans.size() * lanes, 1 + size / (spans.size() + 1), [=] UNSPOOL_KERNEL(std::size_t thread) {
    const std::size_t document = thread / lanes;
    const DocumentSpan own = span[document];
    for (std::uint32_t i = thread % lanes; i < own.size; i += lanes) {
      const std::uint32_t to = start[document] + i;
      key[to] = destination[own.first_destination + occurrence[own.first + i].term].term;
      place[to] = to;
      posting[to] = std::uint64_t{occurrence[own.first + i].frequency} << 32 | document;
    }
  });
  occurrences = {};
  sort_by_key(exec, keys, places, static_cast<int>(std::bit_width(terms)));

  std::uint32_t* id = keys.data();
  std::uint32_t* frequency = places.data();
  for_each<4>(
      exec, size, [=] UNSPOOL_KERNEL(std::size_t i) { return posting[frequency[i]]; },
      [=] UNSPOOL_KERNEL(std::size_t i, std::uint64_t both) {
        id[i] = static_cast<std::uint32_t>(both);
        frequency[i] = static_cast<std::uint32_t>(both >> 32);
      });
  return {std::move(keys), std::move(places)};
}

template <class Exec>
InvertedRun invert(const Exec& exec, std::span<const ForwardPostings> batches, std::size_t terms,
                   std::span<const std::uint32_t> order) {
  std::size_t size = 0;
  for (const ForwardPostings& batch : batches) size += batch.occurrences.size();
  if (size == 0) return {};
  const Phase phase(exec, "invert", {.streamed = 2 * size * sizeof(Occurrences)});
  if constexpr (std::is_same_v<Exec, Cpu>) {
    if (order.empty()) return invert_by_placing(exec, batches, size);
  }
  return invert_by_sorting(exec, batches, size, terms, order);
}

template InvertedRun invert(const Target&, std::span<const ForwardPostings>, std::size_t,
                            std::span<const std::uint32_t>);

}  // namespace unspool::indexing
