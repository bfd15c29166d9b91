#include <cmath>
#include <unspool/cluster.hpp>

#include "reference/forests.hpp"
#include "steps/forest.hpp"
#include "steps/groups.hpp"
#include "steps/linkage.hpp"

namespace unspool::app {
namespace {

constexpr std::size_t dendrogram_bytes_per_vertex = 128;

/// `--threshold` in the type of the weights' sums, rounded for integers so that the same edges pass.
template <Number Weight>
std::optional<Sum<Weight>> threshold_for(const Arguments& arguments) {
  if constexpr (std::is_floating_point_v<Weight>) {
    return arguments.real<double>("threshold");
  } else {
    const auto exact = arguments.real<long double>("threshold");
    if (!exact) return {};
    const long double whole = arguments.has("maximum") ? std::ceil(*exact) : std::floor(*exact);
    return static_cast<std::int64_t>(std::clamp<long double>(whole, INT64_MIN, INT64_MAX));
  }
}

/// SciPy wants distances that rise, so similarities become their distance from the greatest.
template <Number Weight>
double as_distance(Weight weight, Weight first, bool similarities) {
  if (!similarities) return static_cast<double>(weight) + 0.0;  // not -0
  return weight == first ? 0 : static_cast<double>(first) - static_cast<double>(weight);
}

template <Number Weight>
void write_dendrogram(Job& job, const EdgeView<Weight>& graph, const EdgeView<Weight>& edges,
                      const Forest<Weight>& forest, std::span<const EdgeId> serial_forest) {
  const auto rows = job.compute("dendrogram", [&](const auto& exec) { return dendrogram(exec, edges, forest); });
  const auto first = job.download(rows.first);
  const auto second = job.download(rows.second);
  const auto height = job.download(rows.height);
  const auto size = job.download(rows.size);
  job.verify([&] {
    const auto expected = reference::merge_along(graph, serial_forest);
    const auto weighs = [&](Weight weight, EdgeId edge) { return weight == reference::weight_of(graph.weight, edge); };
    require(std::ranges::equal(first, expected.first) && std::ranges::equal(second, expected.second) &&
                std::ranges::equal(size, expected.size) && std::ranges::equal(height, serial_forest, weighs),
            "the dendrogram");
  });
  job.write("dendrogram", [&](OutputFile& file) {
    const auto distance = [&](std::size_t row) { return as_distance(height[row], height[0], forest.maximum); };
    Linkage(job.cpu(), graph.vertices, first, second, distance, size).write(file, job.cpu());
  });
}

template <Number Weight>
void cluster(Job& job, const EdgeView<Weight>& graph, const ReducedGraph& input, ForestOptions options,
             std::size_t count) {
  if (count > graph.vertices && job.arguments().has("clusters")) {
    throw Error(fmt::format("{}: --clusters {} is more than the number of vertices, {}", job.arguments().input(), count,
                            graph.vertices));
  }
  const auto threshold = threshold_for<Weight>(job.arguments());
  const auto edges = job.upload(graph);
  const auto forest = span_forest(job, input, edges, options);
  const auto clusters = job.compute("clusters", [&](const auto& exec) {
    if (threshold) return cluster_by_threshold(exec, edges, forest, *threshold);
    return graph.vertices == 0 ? Components{} : cluster_by_count(exec, edges, forest, count);
  });

  std::vector<EdgeId> serial_forest;
  job.verify([&] { serial_forest = reference::spanning_forest(graph, options.maximum); });
  if (job.output("dendrogram") != nullptr) write_dendrogram(job, graph, edges, forest, serial_forest);
  deliver_groups(job, "cluster", clusters, input.graph.ids(), [&] {
    const std::size_t merges = threshold ? reference::merges_within(graph, serial_forest, options.maximum, *threshold)
                                         : std::min(serial_forest.size(), graph.vertices - count);
    return reference::components(graph, std::span(serial_forest).first(merges));
  });
}

void run(Job& job) {
  const Arguments& arguments = job.arguments();
  arguments.exclude("clusters", "threshold");
  const auto count = arguments.integer<std::size_t>("clusters", 1, max_vertices);
  if (!count && !arguments.real<double>("threshold") && !arguments.has("dendrogram")) {
    throw UsageError("give --clusters K, --threshold W or --dendrogram FILE");
  }
  const ForestOptions options = forest_request(arguments);
  const auto input =
      load_forest_input(job, WeightUse::needed, options, arguments.has("dendrogram") ? dendrogram_bytes_per_vertex : 0);
  if (input) input->graph.visit([&](const auto& edges) { cluster(job, edges, *input, options, count.value_or(1)); });
}

}  // namespace

Command cluster_command() {
  const std::vector<Option> options{
      {"k,clusters", "K", "Merge until K clusters are left, or only the components are"},
      {"threshold", "W", "Merge along edges that weigh at most W; with --maximum, at least W"},
      {"dendrogram", "FILE", "Write SciPy's linkage matrix, as x.npy or as a table", Option::Role::output},
  };
  return {"cluster",
          "GRAPH",
          "Find single-linkage clusters and their dendrogram",
          options + group_options("cluster") + forest_options() + forest_input_options(),
          run,
          100,
          Sharing::by_ranks};
}

}  // namespace unspool::app
