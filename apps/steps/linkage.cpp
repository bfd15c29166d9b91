#include "steps/linkage.hpp"

#include <algorithm>
#include <limits>
#include <unspool/table.hpp>

namespace unspool::app {

constexpr std::size_t grain = 1 << 16;

Linkage::Linkage(const Cpu& cpu, std::size_t vertices, std::span<const std::uint32_t> first,
                 std::span<const std::uint32_t> second, const std::function<double(std::size_t row)>& height,
                 std::span<const std::uint32_t> size)
    : first_(cpu.allocate<std::uint32_t>(std::max<std::size_t>(vertices, 1) - 1)),
      second_(cpu.allocate<std::uint32_t>(first_.size())),
      height_(cpu.allocate<double>(first_.size())),
      size_(cpu.allocate<std::uint32_t>(first_.size())) {
  cpu.parallel_for(first.size(), grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      first_.data()[row] = first[row];
      second_.data()[row] = second[row];
      height_.data()[row] = height(row);
      size_.data()[row] = size[row];
    }
  });
  if (first.size() < first_.size()) join_trees(cpu, vertices, first.size());
}

void Linkage::join_trees(const Cpu& cpu, std::size_t vertices, std::size_t rows) {
  auto flags = cpu.allocate<bool>(vertices + rows);
  const std::span merged = flags.span();
  std::ranges::fill(merged, false);
  cpu.parallel_for(rows, grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) merged[first_.data()[row]] = merged[second_.data()[row]] = true;
  });

  const auto size_of = [&](std::uint32_t cluster) { return cluster < vertices ? 1 : size_.data()[cluster - vertices]; };
  auto joined = static_cast<std::uint32_t>(std::ranges::find(merged, false) - merged.begin());
  for (std::uint32_t cluster = joined + 1; cluster < merged.size(); ++cluster) {
    if (merged[cluster]) continue;
    first_.data()[rows] = std::min(cluster, joined);
    second_.data()[rows] = std::max(cluster, joined);
    height_.data()[rows] = std::numeric_limits<double>::infinity();
    size_.data()[rows] = size_of(cluster) + size_of(joined);
    joined = vertices + rows++;
  }
}

void Linkage::write(OutputFile& file, const Cpu& cpu) const {
  if (file.extension() != ".npy") {
    return write_table(
        file,
        {{"first", first_.view()}, {"second", second_.view()}, {"height", height_.view()}, {"size", size_.view()}},
        cpu);
  }
  const auto fill = [&](std::size_t row, std::span<double> cells) {
    cells[0] = first_.data()[row];
    cells[1] = second_.data()[row];
    cells[2] = height_.data()[row];
    cells[3] = size_.data()[row];
  };
  write_npy_rows(file, size_.size(), 4, fill, cpu);
}

}  // namespace unspool::app
