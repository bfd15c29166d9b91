#pragma once

// What parsers make of batches, and what indexers make of a run of those.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "unspool/buffer.hpp"
#include "unspool/postings.hpp"

namespace unspool::indexing {

/// A term of a document.
struct Occurrences {
  std::uint32_t term;  ///< its number within the batch
  std::uint32_t frequency;
};

/// Where the postings of a batch's term go.
struct Destination {
  std::uint32_t term;   ///< its number in the index
  std::uint32_t start;  ///< in the lists of the run
};

/// The postings of a batch, by document.
struct ForwardPostings {
  Buffer<Occurrences> occurrences;
  std::vector<std::uint32_t> ends{};   ///< of each document's occurrences
  Buffer<Destination> destinations{};  ///< by term of the batch; the dictionary fills it
};

/// A run's lists, with one for every term of the index, in an executor's memory.
struct InvertedRun {
  Buffer<std::uint32_t> ids;
  Buffer<std::uint32_t> frequencies;
};

/// Turns the postings of consecutive batches, which are in host memory, into lists by term. `order` has the documents
/// in the order in which they are to be numbered, or is empty if that is their own.
template <class Exec>
InvertedRun invert(const Exec& exec, std::span<const ForwardPostings> batches, std::size_t terms,
                   std::span<const std::uint32_t> order);

/// The same for `size` postings of documents that keep their order.
InvertedRun invert_by_placing(const Cpu& cpu, std::span<const ForwardPostings> batches, std::size_t size);

}  // namespace unspool::indexing
