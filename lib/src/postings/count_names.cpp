// Names travel as hashes: at 128 bits no two agree. The hashes are cut into buckets that fit the cache, and each rank
// counts a range of the buckets.

#include "postings/count_names.hpp"

#include <bit>

#include "exec/search_sorted.hpp"
#include "io/parallel.hpp"
#include "io/text_writer.hpp"
#include "postings/index_format.hpp"

namespace unspool::detail {
namespace {

using Hash = XXH128_hash_t;

std::size_t bucket_of(Hash hash, std::size_t buckets) { return (hash.high64 >> 32) * buckets >> 32; }

io::Buckets<Hash> hash_into_buckets(const Names& first, const Names& second, std::size_t buckets, const Cpu& cpu) {
  const auto hashes = io::tabulate(cpu, first.size() + second.size(), [&](std::size_t i) {
    const std::string_view name = i < first.size() ? first[i] : second[i - first.size()];
    return XXH3_128bits(name.data(), name.size());
  });
  const Hash* hash = hashes.data();
  return io::into_buckets(
      cpu, hashes.size(), buckets, [&](std::size_t i) { return bucket_of(hash[i], buckets); },
      [&](std::size_t i) { return hash[i]; });
}

/// Gives each rank its share, and returns what each has for this one. The ranks pair off in turns.
std::vector<std::string> exchange(Team& team, const io::Buckets<Hash>& own) {
  const std::size_t each = own.count() / team.size();
  std::vector<std::string> received(team.size());
  for (int turn = 0; turn < team.size(); ++turn) {
    const int other = (turn + team.size() - team.rank()) % team.size();
    const std::string_view share =
        io::bytes_of(own.items.view().first(own.starts[(other + 1) * each]).subspan(own.starts[other * each]));
    if (other > team.rank()) team.send(other, share);
    received[other] = other == team.rank() ? std::string(share) : team.receive(other);
    if (other < team.rank()) team.send(other, share);
  }
  return received;
}

std::size_t count_in_bucket(std::span<const std::string> shares, std::size_t bucket, std::size_t buckets) {
  std::vector<Hash> hashes;
  for (const std::string_view share : shares) {
    const std::size_t size = share.size() / sizeof(Hash);
    const auto at = [&](std::size_t i) { return record_at<Hash>(share.substr(i * sizeof(Hash))); };
    std::size_t i = bisect(0, size, [&](std::size_t k) { return bucket_of(at(k), buckets) < bucket; });
    for (; i < size && bucket_of(at(i), buckets) == bucket; ++i) hashes.push_back(at(i));
  }

  std::vector<const Hash*> table(std::bit_ceil(2 * hashes.size() + 1));
  std::size_t count = 0;
  for (const Hash& hash : hashes) {
    std::size_t slot = hash.low64 & (table.size() - 1);
    while (table[slot] != nullptr && XXH128_isEqual(*table[slot], hash) == 0) slot = (slot + 1) & (table.size() - 1);
    count += std::exchange(table[slot], &hash) == nullptr ? 1 : 0;
  }
  return count;
}

}  // namespace

std::size_t count_different(Team& team, const Names& first, const Names& second, const Cpu& cpu) {
  const std::size_t each = io::pieces_of(1024, team.size());
  const std::size_t buckets = each * team.size();
  const std::vector<std::string> shares = exchange(team, hash_into_buckets(first, second, buckets, cpu));
  std::atomic<std::size_t> count = 0;
  cpu.parallel_for(each, 1, [&](std::size_t bucket, std::size_t /*end*/) {
    count += count_in_bucket(shares, team.rank() * each + bucket, buckets);
  });
  const std::vector<std::uint64_t> counts = team.share(count);
  return std::reduce(counts.begin(), counts.end());
}

}  // namespace unspool::detail
