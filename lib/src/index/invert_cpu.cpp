#include <algorithm>
#include <array>

#include "index/run.hpp"
#include "io/parallel.hpp"

namespace unspool::indexing {

InvertedRun invert_by_placing(const Cpu& cpu, std::span<const ForwardPostings> batches, std::size_t size) {
  // Most frequencies are 1, and of rare terms nearly all. Filling those in first spares half the cache misses.
  InvertedRun run{detail::faulted_in<std::uint32_t>(cpu, size),
                  io::tabulate(cpu, size, [](std::size_t) { return std::uint32_t{1}; })};
  std::vector<std::uint32_t> first_documents{0};
  for (const ForwardPostings& batch : batches) first_documents.push_back(first_documents.back() + batch.ends.size());

  io::for_each_spread(cpu, batches.size(), [&](std::size_t index) {
    constexpr std::size_t ahead = 32;
    const ForwardPostings& batch = batches[index];
    const std::span occurrences = batch.occurrences.view();
    std::uint32_t* const ids = run.ids.data();
    std::uint32_t* const frequencies = run.frequencies.data();
    std::vector<std::uint32_t> next(batch.destinations.size());
    std::ranges::transform(batch.destinations.view(), next.begin(), &Destination::start);

    std::uint32_t unused = 0;
    const auto frequency_at = [&](std::uint32_t place, Occurrences each) {
      const std::array<std::uint32_t*, 2> targets{&unused,
                                                  frequencies + place};  // a branch would often be mispredicted
      return targets[each.frequency != 1 ? 1 : 0];
    };
    std::uint32_t document = first_documents[index];
    for (std::size_t i = 0; const std::size_t end : batch.ends) {
      for (; i < end; ++i) {
        const Occurrences later = occurrences[std::min(i + ahead, occurrences.size() - 1)];
        io::prefetch_line(ids + next[later.term]);
        io::prefetch_line(frequency_at(next[later.term], later));
        const std::uint32_t place = next[occurrences[i].term]++;
        ids[place] = document;
        *frequency_at(place, occurrences[i]) = occurrences[i].frequency;
      }
      ++document;
    }
  });
  return run;
}

}  // namespace unspool::indexing
