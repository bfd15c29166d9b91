#include "unspool/index_shards.hpp"

#include <algorithm>
#include <random>

#include "io/compression.hpp"
#include "io/text_writer.hpp"
#include "postings/count_names.hpp"
#include "postings/index_store.hpp"
#include "unspool/side_files.hpp"

namespace unspool {
namespace {

using namespace detail;
namespace fs = std::filesystem;

constexpr std::string_view shard_mark = ".shard";

/// The file that joins the shards, on rank 0.
struct Joint {
  std::optional<OutputFile> fresh;
  OpenIndex index;

  Joint(const std::string& path, const ShardOptions& options, const Cpu& cpu) {
    if (options.append) {
      index = open_to_append(path, options.codec, cpu);
      return;
    }
    if (!fresh.emplace(path).is_seekable() || io::codec_of_path(path) != nullptr) {
      throw Error(path + ": an index of shards must go to a plain file");
    }
    index.parsed.index.codec = options.codec.value_or(Codec::bitpack);
    index.store = fresh_store(*fresh, cpu);
  }

  void commit(const std::string& path, const std::vector<std::string>& links) {
    for (const std::string& link : links) index.end = write_section(*index.store, index.end, tag::shard, link);
    index.store->commit(IndexHeader::sealed(index.parsed.index.codec, index.end));
    if (fresh) replacing_shards(path, [&] { fresh->commit(); });
  }
};

}  // namespace

JoinedShards write_shards(Team& team, const std::string& path, const ShardOptions& options, const FillShard& fill,
                          const Cpu& cpu) {
  std::optional<Joint> joint;
  if (team.rank() == 0) joint.emplace(path, options, cpu);
  const Index none;
  const Index& earlier = joint ? joint->index.parsed.index : none;
  const auto codec = static_cast<Codec>(team.share(static_cast<std::uint64_t>(earlier.codec))[0]);
  const std::string analysis = team.broadcast(earlier.catalog.analysis);
  // New names leave the shards of an earlier index as they are until it is replaced.
  const std::uint64_t build = team.share(std::random_device{}())[0];
  const fs::path place = fs::weakly_canonical(path).concat(fmt::format("{}{}-{:08x}", shard_mark, team.rank(), build));

  OutputFile file(place);
  IndexWriter shard(file, codec, cpu);
  fill(shard, analysis);
  shard.commit();

  Outline whole = outline_of(earlier);
  const Outline own = outline_of(shard.catalog(), shard.postings(), shard.has_frequencies());
  for (const std::string_view bytes : team.gather(std::string(bytes_of_record(own.sizes)) + own.analysis)) {
    try {
      whole.add({record_at<Outline::Sizes>(bytes), std::string(bytes.substr(sizeof(Outline::Sizes)))});
    } catch (const Error& error) {
      throw Error(path + ": " + error.what());
    }
  }
  // This waits for all ranks, and for rank 0's check above.
  const std::size_t names = count_different(team, earlier.catalog.term_names, shard.catalog().term_names, cpu);
  if (names > INT32_MAX) throw Error("an index holds at most 2147483647 terms");

  file.commit();
  if (options.append) LockedFile(place, LockedFile::Use::reading).flush();
  const std::uint64_t fingerprint = fingerprint_of(io::Source(place, cpu, {}));
  const auto links = team.gather(std::string(bytes_of_record(fingerprint)) + place.filename().string());
  if (joint) joint->commit(path, links);
  const Outline::Sizes& sizes = whole.sizes;
  return {{sizes.documents, std::max(names, sizes.terms), sizes.postings, sizes.tokens}, earlier.catalog.documents};
}

bool is_index(const std::string& path) {
  std::error_code ignored;
  try {
    return path != "-" && fs::is_regular_file(path, ignored) &&
           record_at<IndexHeader>(io::Source(path, Cpu(1), {}, sizeof(IndexHeader)).bytes()).magic == index_magic;
  } catch (const Error&) {
    return false;
  }
}

std::vector<std::string> shards_of(const std::string& path) {
  std::error_code ignored;
  if (path == "-" || !fs::is_regular_file(path, ignored)) return {};
  try {
    const std::vector<fs::path> shards = shard_paths(io::Source(path, Cpu(1), {}, sizeof(IndexHeader) << 16));
    return {shards.begin(), shards.end()};
  } catch (const Error&) {
    return {};  // what is there is no index
  }
}

void replacing_shards(const std::string& path, const std::function<void()>& replace) {
  const std::vector<std::string> shards = shards_of(path);
  std::error_code ignored;
  replace();
  // A copy of an index names the shards of the original, which are not its to remove.
  const std::string own = fs::weakly_canonical(path, ignored).concat(shard_mark);
  for (const std::string& shard : shards) {
    if (shard.starts_with(own)) fs::remove(shard, ignored);
  }
}

}  // namespace unspool
