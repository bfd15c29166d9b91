// Integers that lie close together are numbered by their rank in a bitmap. Other ids go through a hash table, whose
// distinct keys are then sorted. Either way the memory follows the number of edges, not the largest id.

#include "numbering.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <mutex>

#include "key_table.hpp"
#include "keys.hpp"
#include "parallel.hpp"

namespace unspool::io {
namespace {

using Columns = std::vector<ColumnReader*>;

void check_vertex_count(const Source& source, std::size_t count) {
  if (count > max_vertices) source.fail("more than the {} vertices that a graph may have", max_vertices);
}

/// Fills a table with the keys, and `slots` with where each went.
template <class Keys>
KeyTable<Keys> insert_all(const Source& source, const KeyColumns& keys, std::vector<Buffer<Vertex>>& slots) {
  const Cpu& cpu = source.cpu();
  for (std::size_t wanted = 5 * estimate_distinct<Keys>(cpu, keys) / 2 + 64;; wanted *= 2) {
    KeyTable<Keys> table(cpu, std::min(wanted, KeyTable<Keys>::most_slots));
    std::atomic<bool> fits = true;
    SharedProgress progress(source, "numbering the vertices");
    for_each_run(cpu, keys, [&](std::size_t column, std::size_t row, std::span<const std::uint64_t> run) {
      if (fits && !table.insert(run, slots[column].data() + row)) fits = false;
      if (column == 0 && row % grain == 0) progress.add(source.bytes().size() / pieces_of(keys[0].size(), grain));
    });
    if (fits) return table;
    if (wanted >= KeyTable<Keys>::most_slots) check_vertex_count(source, wanted);
  }
}

template <class Keys>
Numbering number_by_hashing(const Source& source, const KeyColumns& keys) {
  const Cpu& cpu = source.cpu();
  std::vector<Buffer<Vertex>> slots;
  for (const auto& column : keys) slots.push_back(cpu.allocate<Vertex>(column.size()));
  const KeyTable<Keys> table = insert_all<Keys>(source, keys, slots);

  const auto distinct = collect(
      cpu, table.slots(), [&](std::size_t slot) { return table.used(slot); },
      [&](std::size_t slot) { return Keys::sortable(table.entry(slot), slot); });
  check_vertex_count(source, distinct.size());
  const auto rising = sorted(cpu, distinct.view());

  auto vertex_of = detail::faulted_in<Vertex>(cpu, table.slots());
  for_each_index(cpu, rising.size(),
                 [&](std::size_t vertex) { vertex_of.data()[rising.data()[vertex].slot] = vertex; });

  Numbering numbering{Keys::ids(cpu, rising.view())};
  for (Buffer<Vertex>& column : slots) {
    for_each_index(cpu, column.size(), [ends = column.data(), vertex = vertex_of.data()](std::size_t row) {
      ends[row] = vertex[ends[row]];
    });
    numbering.vertices.emplace_back(std::move(column));
  }
  return numbering;
}

/// The ids that appear, as bits from `least` on.
class IdBitmap {
 public:
  IdBitmap(const Cpu& cpu, std::int64_t least, std::uint64_t span)
      : least_(least), words_(tabulate(cpu, span / bits + 1, [](std::size_t) { return Word{}; })) {}

  void insert(std::int64_t id) {
    const std::atomic_ref word(words_.data()[offset(id) / bits].present);
    const std::uint32_t bit = 1U << (offset(id) % bits);
    if ((word.load(std::memory_order_relaxed) & bit) == 0) word.fetch_or(bit, std::memory_order_relaxed);
  }

  /// Call it after the last `insert` and before `rank`. Returns the number of ids.
  std::size_t count() {
    std::size_t total = 0;
    for (Word& word : words_.span()) word.before = std::exchange(total, total + std::popcount(word.present));
    return total;
  }

  [[nodiscard]] Vertex rank(std::int64_t id) const {
    const Word word = words_.data()[offset(id) / bits];
    return word.before + std::popcount(word.present & ((1U << (offset(id) % bits)) - 1));
  }

  void list(const Cpu& cpu, std::span<std::int64_t> ids) const {
    for_each_index(cpu, words_.size(), [&](std::size_t index) {
      for (auto [present, vertex] = words_.data()[index]; present != 0; present &= present - 1) {
        ids[vertex++] = least_ + static_cast<std::int64_t>(index * bits + std::countr_zero(present));
      }
    });
  }

 private:
  static constexpr unsigned bits = 32;
  struct Word {
    std::uint32_t present, before;
  };

  [[nodiscard]] std::uint64_t offset(std::int64_t id) const { return id - least_; }

  std::int64_t least_;
  Buffer<Word> words_;
};

template <class Integer>
Numbering number_by_bitmap(const Source& source, const Columns& columns, std::int64_t least, std::uint64_t span) {
  const Cpu& cpu = source.cpu();
  IdBitmap bitmap(cpu, least, span);
  for (const ColumnReader* column : columns) {
    for_each_index(cpu, column->size(),
                   [&, ids = column->elements<Integer>()](std::size_t row) { bitmap.insert(ids[row]); });
  }
  const std::size_t count = bitmap.count();
  check_vertex_count(source, count);

  const bool consecutive = count == span + 1;
  Numbering numbering{VertexIds{VertexIds::Consecutive{count, least}}};
  if (!consecutive) {
    auto ids = cpu.allocate<std::int64_t>(count);
    bitmap.list(cpu, ids.span());
    numbering.ids = VertexIds{SharedArray<std::int64_t>(std::move(ids))};
  }

  for (const ColumnReader* column : columns) {
    const std::span ids = column->elements<Integer>();
    const auto vertex = [&](std::size_t row) -> Vertex {
      return consecutive ? ids[row] - least : bitmap.rank(ids[row]);
    };
    if constexpr (sizeof(Integer) == sizeof(Vertex)) {
      if (!consecutive || least != 0) for_each_index(cpu, ids.size(), [&](std::size_t row) { ids[row] = vertex(row); });
      numbering.vertices.push_back(column->share<Vertex>());
    } else {
      numbering.vertices.emplace_back(tabulate(cpu, ids.size(), vertex));
    }
  }
  return numbering;
}

template <class Integer>
std::pair<std::int64_t, std::int64_t> bounds_of(const Cpu& cpu, const Columns& columns) {
  std::mutex mutex;
  std::pair<std::int64_t, std::int64_t> bounds{INT64_MAX, INT64_MIN};
  for (const ColumnReader* column : columns) {
    cpu.parallel_for(column->size(), grain, [&](std::size_t begin, std::size_t end) {
      Integer least = std::numeric_limits<Integer>::max();
      Integer greatest = std::numeric_limits<Integer>::min();
      for (const Integer id : column->elements<Integer>().subspan(begin, end - begin)) {
        least = std::min(least, id);
        greatest = std::max(greatest, id);
      }
      const std::scoped_lock lock(mutex);
      bounds = {std::min<std::int64_t>(bounds.first, least), std::max<std::int64_t>(bounds.second, greatest)};
    });
  }
  return bounds;
}

KeyColumns keys_of(const Columns& columns) {
  KeyColumns keys;
  for (const ColumnReader* column : columns) keys.push_back(column->elements<const std::uint64_t>());
  return keys;
}

template <class Integer>
Numbering number_signed(const Source& source, const Columns& columns) {
  constexpr std::size_t most_bits_a_row = 32;
  const auto [least, greatest] = bounds_of<Integer>(source.cpu(), columns);
  const std::uint64_t span = static_cast<std::uint64_t>(greatest) - least;
  if (span / most_bits_a_row <= columns[0]->size()) return number_by_bitmap<Integer>(source, columns, least, span);
  if (sizeof(Integer) == 8) return number_by_hashing<IntegerKeys<std::int64_t>>(source, keys_of(columns));

  std::vector<Buffer<std::uint64_t>> widened;
  KeyColumns keys;
  for (const ColumnReader* column : columns) {
    const auto key = [ids = column->elements<Integer>()](std::size_t row) -> std::uint64_t { return ids[row]; };
    keys.push_back(widened.emplace_back(tabulate(source.cpu(), column->size(), key)).view());
  }
  return number_by_hashing<IntegerKeys<std::int64_t>>(source, keys);
}

}  // namespace

Numbering number_vertices(const Source& source, const Columns& columns) {
  if (columns[0]->size() == 0) {
    return {VertexIds{VertexIds::Consecutive{}}, std::vector<SharedArray<Vertex>>(columns.size())};
  }
  switch (columns[0]->type()) {
    case ColumnReader::Type::int32:
      return number_signed<std::int32_t>(source, columns);
    case ColumnReader::Type::int64:
      return number_signed<std::int64_t>(source, columns);
    case ColumnReader::Type::uint64:
      return number_by_hashing<IntegerKeys<std::uint64_t>>(source, keys_of(columns));
    default:
      return number_by_hashing<NameKeys>(source, keys_of(columns));
  }
}

}  // namespace unspool::io
