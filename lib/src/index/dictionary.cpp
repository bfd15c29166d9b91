#include "index/dictionary.hpp"

#include "exec/arrays.hpp"
#include "io/parallel.hpp"
#include "unspool/detail/phase.hpp"

namespace unspool::indexing {
namespace {

template <class Work>
void for_each_task(const Cpu& cpu, std::size_t tasks, Work work) {
  cpu.parallel_for(tasks, 1, [&](std::size_t task, std::size_t /*end*/) { work(task); });
}

struct FreshTerm {
  std::uint64_t head;  ///< big-endian, so that it settles most comparisons
  std::string_view name;
  std::uint32_t* term;

  bool operator<(const FreshTerm& other) const { return head != other.head ? head < other.head : name < other.name; }
};

}  // namespace

Dictionary::Dictionary(const Cpu& cpu, const Names& known) : cpu_(cpu), size_(known.size()) {
  while (parts_.size() < dictionary_parts) parts_.push_back({TermTable(cpu)});
  auto owned = io::into_buckets(
      cpu, known.size(), dictionary_parts, [&](std::size_t term) { return TermKey::of(known[term]).part(); },
      [](std::size_t term) { return static_cast<std::uint32_t>(term); });
  for_each_task(cpu, dictionary_parts, [&](std::size_t index) {
    Part& part = parts_[index];
    for (const std::uint32_t term : owned[index]) {
      if (TermKey::suits(known[term]) && part.table.number(known[term]) == part.terms.size())
        part.terms.push_back(term);
    }
  });
}

/// Leaves in each destination the entry of the table, and the postings that it has in earlier batches.
void Dictionary::count_postings(std::size_t index, std::span<BatchTerms> batches) {
  constexpr std::size_t ahead = 8;
  Part& part = parts_[index];
  part.counts.assign(part.table.size(), 0);
  for (BatchTerms& batch : batches) {
    const std::span terms = batch.of_part(index);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      part.table.prefetch(terms[std::min(i + ahead, terms.size() - 1)].key.hash());
      terms[i].destination.term =
          part.table.number(terms[i].key, terms[i].key.hash(), [&] { return batch.long_names[terms[i].long_name]; });
    }
    part.counts.resize(part.table.size());
    for (BatchTerm& term : terms) {
      std::uint32_t& count = part.counts[term.destination.term];
      term.destination.start = std::exchange(count, count + term.documents);
    }
  }
}

Names Dictionary::number_fresh_terms() {
  std::vector<std::size_t> starts{0};
  for (const Part& part : parts_) starts.push_back(starts.back() + part.table.size() - part.terms.size());
  if (size_ + starts.back() > INT32_MAX) throw Error("an index holds at most 2147483647 terms");
  auto fresh = detail::faulted_in<FreshTerm>(cpu_, starts.back());
  for_each_task(cpu_, dictionary_parts, [&](std::size_t index) {
    Part& part = parts_[index];
    std::size_t entry = part.terms.size();
    part.terms.resize(part.table.size());
    for (FreshTerm* out = fresh.data() + starts[index]; entry < part.terms.size(); ++entry) {
      const std::string_view name = part.table.name(entry);
      *out++ = {__builtin_bswap64(TermKey::of(name.substr(0, 8)).head), name, &part.terms[entry]};
    }
  });

  const auto sorted = io::sorted(cpu_, fresh.view());
  std::vector<std::uint64_t> offsets(sorted.size() + 1);
  for (std::size_t i = 0; i < sorted.size(); ++i) offsets[i + 1] = offsets[i] + sorted.data()[i].name.size();
  std::string bytes(offsets.back(), '\0');
  cpu_.parallel_for(sorted.size(), 1 << 12, [&](std::size_t i, std::size_t end) {
    for (; i < end; ++i) {
      const FreshTerm& later = sorted.data()[std::min(i + 16, end - 1)];
      io::prefetch_line(later.term);
      io::prefetch_line(later.name.data());
      *sorted.data()[i].term = size_ + i;
      std::ranges::copy(sorted.data()[i].name, &bytes[offsets[i]]);
    }
  });
  size_ += sorted.size();
  return {std::move(bytes), std::move(offsets)};
}

Dictionary::Lists Dictionary::enter(std::span<BatchTerms> batches, std::span<ForwardPostings> postings) {
  detail::Phase phase(cpu_, "look up terms");
  for_each_task(cpu_, dictionary_parts, [&](std::size_t index) { count_postings(index, batches); });
  phase.next("sort new terms");
  Lists lists{number_fresh_terms()};

  phase.next("lay out lists");
  lists.offsets = io::tabulate(cpu_, size_ + 1, [](std::size_t) { return std::uint64_t{0}; });
  std::uint64_t* const offsets = lists.offsets.data();
  for_each_task(cpu_, dictionary_parts, [&](std::size_t index) {
    const Part& part = parts_[index];
    for (std::size_t entry = 0; entry < part.terms.size(); ++entry) {
      if (part.counts[entry] != 0) offsets[part.terms[entry]] = part.counts[entry];
    }
  });
  detail::exclusive_sum(cpu_, lists.offsets.span());
  for_each_task(cpu_, dictionary_parts, [&](std::size_t index) {
    Part& part = parts_[index];
    for (std::size_t entry = 0; entry < part.terms.size(); ++entry) {
      if (part.counts[entry] != 0) part.counts[entry] = offsets[part.terms[entry]];  // now the list's start
    }
    for (BatchTerms& batch : batches) {
      for (BatchTerm& term : batch.of_part(index)) {
        const auto [entry, before] = term.destination;
        term.destination = {part.terms[entry], part.counts[entry] + before};
      }
    }
  });
  for_each_task(cpu_, batches.size(), [&](std::size_t batch) {
    postings[batch].destinations = cpu_.allocate<Destination>(batches[batch].terms.size());
    for (const BatchTerm& term : batches[batch].terms.view())
      postings[batch].destinations.data()[term.number] = term.destination;
  });
  return lists;
}

}  // namespace unspool::indexing
