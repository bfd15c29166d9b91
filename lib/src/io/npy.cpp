#include "npy.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "parallel.hpp"
#include "text_writer.hpp"
#include "tokens.hpp"

namespace unspool::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// NumPy's name for a type, without the byte order: "i4".
template <class T>
std::string type_code() {
  return fmt::format("{}{}", std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u', sizeof(T));
}

struct Header {
  std::string_view type;  ///< "<i4"
  std::uint64_t length;
  std::size_t data_offset;
};

/// What stands between `open` and `close` after a key of the dictionary.
std::string_view value_of(const Source& source, std::string_view dictionary, std::string_view key, char open,
                          char close) {
  const std::size_t start = dictionary.find(open, dictionary.find(':', dictionary.find(key)));
  const std::size_t end = start == std::string_view::npos ? start : dictionary.find(close, start + 1);
  if (end == std::string_view::npos) source.fail("the .npy header gives no {}", key);
  return dictionary.substr(start + 1, end - start - 1);
}

Header read_header(const Source& source) {
  const std::string_view bytes = source.bytes();
  const std::size_t length_at = magic.size() + 2;
  if (bytes.size() < length_at + 4) source.fail("the file is truncated within its header");
  const int version = static_cast<unsigned char>(bytes[magic.size()]);
  if (version < 1 || version > 3) source.fail("version {} of the .npy format is not known", version);

  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[length_at], length_bytes);
  const std::string_view dictionary = bytes.substr(length_at + length_bytes, length);
  if (dictionary.size() != length) source.fail("the file is truncated within its header");

  // A single column is as good as one dimension.
  const std::string_view shape = value_of(source, dictionary, "shape", '(', ')');
  const std::size_t comma = std::min(shape.find(','), shape.size());
  const auto elements = to_integer<std::uint64_t>(shape.substr(0, comma));
  if (!elements || (shape.substr(comma) != "," && shape.substr(comma) != ", 1")) {
    source.fail("the array must have one dimension, but its shape is {}", quoted(shape));
  }
  return {value_of(source, dictionary, "descr", '\'', '\''), *elements, length_at + length_bytes + length};
}

template <class Stored, class Kept>
Weights read_as(const Source& source, const Header& header) {
  const std::string_view data = source.bytes().substr(header.data_offset);
  if (data.size() % sizeof(Stored) != 0 || data.size() / sizeof(Stored) != header.length) {
    source.fail("the header promises {} elements of {} bytes, but {} bytes follow", header.length, sizeof(Stored),
                data.size());
  }
  const bool swapped = header.type[0] == '>';
  if (std::is_same_v<Stored, Kept> && !swapped && header.data_offset % sizeof(Kept) == 0) {
    return source.array<Kept>(header.data_offset, header.length);
  }
  return tabulate(source.cpu(), header.length, [&](std::size_t index) {
    std::array<char, sizeof(Stored)> bytes{};
    std::memcpy(bytes.data(), &data[index * sizeof(Stored)], sizeof(Stored));
    if (swapped) std::ranges::reverse(bytes);
    const auto element = std::bit_cast<Stored>(bytes);
    if constexpr (std::is_integral_v<Stored>) {
      if (!std::in_range<Kept>(element))
        source.fail("element {} is {}, too large for a signed integer", index, element);
    }
    return static_cast<Kept>(element);
  });
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(magic); }

Weights read_npy(const Source& source) {
  const Header header = read_header(source);
  const std::string_view code = header.type.substr(header.type.empty() ? 0 : 1);
  if (code == "i1") return read_as<std::int8_t, std::int32_t>(source, header);
  if (code == "u1" || code == "b1") return read_as<std::uint8_t, std::int32_t>(source, header);
  if (code == "i2") return read_as<std::int16_t, std::int32_t>(source, header);
  if (code == "u2") return read_as<std::uint16_t, std::int32_t>(source, header);
  if (code == "i4") return read_as<std::int32_t, std::int32_t>(source, header);
  if (code == "u4") return read_as<std::uint32_t, std::int64_t>(source, header);
  if (code == "i8") return read_as<std::int64_t, std::int64_t>(source, header);
  if (code == "u8") return read_as<std::uint64_t, std::int64_t>(source, header);
  if (code == "f4") return read_as<float, float>(source, header);
  if (code == "f8") return read_as<double, double>(source, header);
  source.fail("the array must hold integers, float32 or float64, but its type is {}", quoted(header.type));
}

}  // namespace unspool::io

namespace unspool {

namespace {

template <class T>
void write_npy_header(OutputFile& file, const std::string& shape, const Cpu& cpu) {
  const std::string dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                             sizeof(T) == 1 ? '|' : '<', io::type_code<T>(), shape);
  // Version 1.0, with the dictionary padded so that the data starts at byte 128.
  constexpr char length = 118;
  io::write_bytes(file, fmt::format("{}\1{}{}{}{:<{}}\n", io::magic, '\0', length, '\0', dictionary, length - 1), cpu);
}

}  // namespace

template <class T>
void write_npy(OutputFile& file, std::span<const T> elements, std::size_t width) {
  if (width != 0 && elements.size() % width != 0) throw Error("the elements do not fill whole rows");
  const Cpu cpu;
  write_npy_header<T>(
      file, width == 0 ? fmt::format("{},", elements.size()) : fmt::format("{}, {}", elements.size() / width, width),
      cpu);
  io::write_bytes(file, io::bytes_of(elements), cpu);
}

void write_npy_rows(OutputFile& file, std::size_t rows, std::size_t width, const FillRow& fill, const Cpu& cpu) {
  write_npy_header<double>(file, fmt::format("{}, {}", rows, width), cpu);
  const auto format = [&](std::size_t begin, std::size_t end, io::GrowingBytes& bytes) {
    std::vector<double> cells(width);
    for (std::size_t row = begin; row < end; ++row) {
      fill(row, cells);
      bytes.append(io::bytes_of<double>(cells));
    }
  };
  io::write_blocks(file, rows, io::block_words / (width + 1) + 1, cpu, format);
}

template void write_npy(OutputFile&, std::span<const std::uint8_t>, std::size_t);
template void write_npy(OutputFile&, std::span<const std::int32_t>, std::size_t);
template void write_npy(OutputFile&, std::span<const std::uint32_t>, std::size_t);
template void write_npy(OutputFile&, std::span<const std::int64_t>, std::size_t);
template void write_npy(OutputFile&, std::span<const std::uint64_t>, std::size_t);
template void write_npy(OutputFile&, std::span<const float>, std::size_t);
template void write_npy(OutputFile&, std::span<const double>, std::size_t);

}  // namespace unspool
