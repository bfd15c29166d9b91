#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unspool/executor.hpp>
#include <unspool/input.hpp>
#include <unspool/output_file.hpp>
#include <utility>
#include <variant>
#include <vector>

#include "harness/arguments.hpp"
#include "harness/device.hpp"
#include "harness/ranks.hpp"
#include "harness/report.hpp"
#include "harness/status_line.hpp"
#include "harness/stopwatch.hpp"

namespace unspool::app {

/// `--verify` disagrees: exit code 3.
class Disagreement : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One run of a command: its device, its clocks, its files and its report. A command loads, calls `choose_device`,
/// uploads, computes, downloads, verifies and writes; `finish` then commits the files and reports.
class Job {
 public:
  /// `ranks` is null unless the command is shared under mpirun.
  Job(const Command& command, Arguments arguments, Ranks* ranks);

  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  [[nodiscard]] const Cpu& cpu() const { return cpu_; }
  [[nodiscard]] const AnyExecutor& executor() const { return device_.executor; }
  [[nodiscard]] Report& report() { return report_; }
  [[nodiscard]] Progress progress();
  /// `--memory-limit`.
  [[nodiscard]] std::optional<std::size_t> memory_limit() const { return memory_limit_; }

  /// The ranks that share the work, or null if there is only one.
  [[nodiscard]] Team* team() const { return ranks_ != nullptr && ranks_->size() > 1 ? ranks_ : nullptr; }
  /// Only the leader has output files, and reports.
  [[nodiscard]] bool is_leader() const { return ranks_ == nullptr || ranks_->rank() == 0; }

  /// The file that an option names, or null.
  [[nodiscard]] OutputFile* output(std::string_view option = "output");
  /// Opens `path` as if the option had named it.
  void open_output(const std::string& option, const std::string& path);
  // For the files that are written or read in other ways. Each throws UsageError if an output is an input.
  void will_write(const std::string& option, const std::string& path);
  void will_read(const std::string& path);

  /// Returns `work()`, and charges its time to the phase.
  template <class Work>
  decltype(auto) timed(Phase phase, const Work& work) {
    const Timer timer(*this, phase);
    return work();
  }

  /// Starts CUDA meanwhile if the input file looks large enough.
  void prepare_device(std::size_t bytes_per_element);
  /// A job of few elements gets one thread, unless it must also prepare many `others`.
  void choose_device(std::size_t elements, std::string element_name, std::size_t others = 0);

  // On the CPU these copy nothing, so their argument must outlive their result. Copies live as long as the job.
  template <class T>
  [[nodiscard]] std::span<const T> upload(std::span<const T> host) {
    return {static_cast<const T*>(transfer(Phase::upload, std::as_bytes(host))), host.size()};
  }
  [[nodiscard]] Topology upload(const Topology& edges) {
    return {edges.vertices, upload(edges.source), upload(edges.target)};
  }
  template <Number Weight>
  [[nodiscard]] EdgeView<Weight> upload(const EdgeView<Weight>& edges) {
    return {upload(static_cast<const Topology&>(edges)), upload(edges.weight)};
  }
  template <class T>
  [[nodiscard]] std::span<const T> download(const Buffer<T>& result) {
    return {static_cast<const T*>(transfer(Phase::download, std::as_bytes(result.view()))), result.size()};
  }
  /// Downloads a result that the caller has no further use for, and keeps it as long as the job lives.
  template <class T>
  [[nodiscard]] std::span<const T> keep(Buffer<T> result) {
    const auto host = download(result);
    if (host.data() == result.data()) kept_.push_back(std::make_shared<Buffer<T>>(std::move(result)));
    return host;
  }

  /// Returns `call(executor)`, which runs as often as `--repeat` says.
  template <class Call>
  auto compute(std::string step, Call call) {
    decltype(call(cpu_)) result;
    measure(std::move(step), [&] { result = {}; }, [&] { result = std::visit(call, std::as_const(device_.executor)); });
    return result;
  }

  /// Under `--verify`, runs a check that calls `require`.
  void verify(const std::function<void()>& check);

  /// Runs `writer(file)` if the option names a file.
  void write(std::string_view option, const std::function<void(OutputFile&)>& writer);

  void finish();
  /// Removes the unfinished files.
  void abandon();

 private:
  class Timer {
   public:
    Timer(Job& job, Phase phase);
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() { *seconds_ += stopwatch_.seconds(); }

   private:
    double* seconds_;
    Stopwatch stopwatch_;
  };

  void gather_ranks();
  const void* transfer(Phase direction, std::span<const std::byte> bytes);
  void measure(std::string step, const std::function<void()>& forget, const std::function<void()>& run);

  Stopwatch total_;
  Arguments arguments_;
  Ranks* ranks_;
  std::optional<std::size_t> memory_limit_;
  Cpu cpu_;
  std::optional<int> repeats_;
  DeviceChooser chooser_;
  Device device_;
  std::vector<Buffer<std::byte>> copies_;
  std::vector<std::shared_ptr<void>> kept_;
  Report report_;
  StatusLine status_;
  std::vector<std::string> read_paths_;
  std::map<std::string, std::string> options_by_written_path_;
  std::map<std::string, OutputFile, std::less<>> outputs_;
};

/// Throws Disagreement about `what` unless it holds.
void require(bool holds, std::string_view what);

}  // namespace unspool::app
