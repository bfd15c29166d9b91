#pragma once

// Results to files. The arrays are in host memory, and the writers leave `commit` to the caller.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "unspool/executor.hpp"
#include "unspool/output_file.hpp"
#include "unspool/vertex_ids.hpp"

namespace unspool {

/// The cells 0, 1, 2, ...
struct RowNumbers {
  std::size_t rows;
};

/// Every vertex in order, as its id.
struct AllVertices {
  VertexIds ids;
};

/// Vertices as their ids; `no_vertex` is an empty cell.
struct Vertices {
  std::span<const Vertex> vertices;
  VertexIds ids;
};

/// Reals are printed with the fewest digits that give back the same double.
using Cells = std::variant<std::span<const std::uint8_t>, std::span<const std::int32_t>, std::span<const std::uint32_t>,
                           std::span<const std::int64_t>, std::span<const std::uint64_t>, std::span<const float>,
                           std::span<const double>, RowNumbers, AllVertices, Vertices>;

struct Column {
  std::string name;
  Cells cells;
};

/// Writes a header and columns of one length: with commas to a .csv file, and with tabs to any other.
void write_table(OutputFile& file, const std::vector<Column>& columns, const Cpu& cpu = Cpu{});

/// Writes a NumPy array of one dimension, or of two if `width` gives the length of a row. T is a type of number that
/// `Cells` can hold.
template <class T>
void write_npy(OutputFile& file, std::span<const T> elements, std::size_t width = 0);

/// Writes a NumPy matrix of doubles that is never in memory as a whole. Several threads fill its rows.
using FillRow = std::function<void(std::size_t row, std::span<double> cells)>;
void write_npy_rows(OutputFile& file, std::size_t rows, std::size_t width, const FillRow& fill, const Cpu& cpu = Cpu{});

}  // namespace unspool
