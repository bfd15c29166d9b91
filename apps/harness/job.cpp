#include "harness/job.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <cstdio>
#include <filesystem>
#include <system_error>

namespace unspool::app {
namespace {

constexpr int most_threads = 4096;

DeviceWish device_wish(const Arguments& arguments) {
  using enum DeviceWish;
  return arguments.choice<DeviceWish>("device", {{"auto", automatic}, {"cuda", cuda}, {"cpu", cpu}});
}

/// Ranks that are not bound to cores of their own share the machine's.
int usual_threads(const Ranks* ranks) {
  if (ranks == nullptr) return 0;
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / ranks->neighbours(), 1, Cpu().threads());
}

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[samples.size() / 2] + samples[(samples.size() - 1) / 2]) / 2;
}

std::size_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

bool is_standard_output(const OutputFile& file) { return file.path() == "-" || file.path() == "/dev/stdout"; }

std::filesystem::path place_of(const std::string& path) {
  std::error_code ignored;  // opening the file says what is wrong with it
  auto place = std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  return place.empty() ? std::filesystem::path(path) : place;
}

void require_apart(const std::string& option, const std::string& output, const std::string& input) {
  std::error_code ignored;
  if (std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, output, ignored)) {
    throw UsageError(fmt::format("--{} would overwrite the input '{}'", option, input == "-" ? output : input));
  }
}

}  // namespace

Job::Job(const Command& command, Arguments arguments, Ranks* ranks)
    : arguments_(std::move(arguments)),
      ranks_(ranks),
      memory_limit_(arguments_.bytes("memory-limit")),
      cpu_(arguments_.integer("threads", 1, most_threads).value_or(usual_threads(ranks))),
      repeats_(arguments_.integer("repeat", 1, 1'000'000)),
      chooser_(device_wish(arguments_), cpu_, command.cpu_nanoseconds * (1 + repeats_.value_or(0)),
               ranks != nullptr ? ranks->local_rank() : 0),
      device_{cpu_},
      status_(!arguments_.has("quiet")),
      read_paths_(arguments_.inputs()) {
  report_.device_name = cpu_.name();
  if (!is_leader()) return;
  for (const Option& option : command.options) {
    const std::string name = long_name(option);
    if (option.role == Option::Role::plain || !arguments_.has(name)) continue;
    if (option.role == Option::Role::input) {
      will_read(arguments_.required(name));
      continue;
    }
    open_output(name, arguments_.required(name));
    if (option.role == Option::Role::table && outputs_.at(name).extension() == ".npy") {
      throw UsageError(fmt::format("--{} writes a table, such as x.tsv or x.csv, and not a .npy array", name));
    }
  }
}

Progress Job::progress() {
  return [this](std::string_view step, std::size_t done, std::size_t total) { status_.show(step, done, total); };
}

OutputFile* Job::output(std::string_view option) {
  const auto found = outputs_.find(option);
  return found == outputs_.end() ? nullptr : &found->second;
}

void Job::will_write(const std::string& option, const std::string& path) {
  std::error_code ignored;
  if (path == "-" || !std::filesystem::is_regular_file(path, ignored)) return;
  for (const std::string& input : read_paths_) require_apart(option, path, input);
  options_by_written_path_.emplace(path, option);
}

void Job::will_read(const std::string& path) {
  for (const auto& [output, option] : options_by_written_path_) require_apart(option, output, path);
  read_paths_.push_back(path);
}

void Job::open_output(const std::string& option, const std::string& path) {
  will_write(option, path);
  for (const auto& [other, file] : outputs_) {
    if (place_of(file.path()) == place_of(path) && path != "/dev/null") {
      throw UsageError(fmt::format("--{} and --{} both write to '{}'", other, option, path));
    }
  }
  outputs_.try_emplace(option, path, progress());
}

Job::Timer::Timer(Job& job, Phase phase) : seconds_(&job.report_.seconds(phase)) {
  job.status_.show(phase_names.at(static_cast<std::size_t>(phase)));
}

void Job::prepare_device(std::size_t bytes_per_element) {
  std::error_code no_size;
  const auto bytes = std::filesystem::file_size(arguments_.input(), no_size);
  chooser_.expect(no_size ? 0 : bytes / bytes_per_element);
}

void Job::choose_device(std::size_t elements, std::string element_name, std::size_t others) {
  status_.show("start the device");
  device_ = chooser_.choose(elements);
  if (std::holds_alternative<Cpu>(device_.executor) && chooser_.is_brief(elements + others) &&
      !arguments_.has("threads")) {
    device_.executor = Cpu(1);
  }
  report_.device = std::holds_alternative<Cpu>(device_.executor) ? "cpu" : "cuda";
  report_.device_name = std::visit([](const auto& exec) { return exec.name(); }, device_.executor);
  report_.elements = elements;
  report_.element_name = std::move(element_name);
}

const void* Job::transfer(Phase direction, std::span<const std::byte> bytes) {
  if (!device_.upload) return bytes.data();
  const Timer timer(*this, direction);
  const auto allocate = [&](const auto& exec) { return exec.template allocate<std::byte>(bytes.size()); };
  const bool up = direction == Phase::upload;
  std::byte* const copy = copies_.emplace_back(up ? std::visit(allocate, device_.executor) : allocate(cpu_)).data();
  (up ? device_.upload : device_.download)(copy, bytes);
  return copy;
}

void Job::measure(std::string step, const std::function<void()>& forget, const std::function<void()>& run) {
  Memory& memory = std::visit([](const auto& exec) -> Memory& { return exec.memory(); }, device_.executor);
  const auto run_once = [&](std::size_t done, std::size_t total) {
    status_.show(step, done, total);
    forget();
    memory.reset_peak();
    const Stopwatch stopwatch;
    run();
    std::visit([](const auto& exec) { exec.wait(); }, device_.executor);
    return stopwatch.seconds();
  };

  std::vector<double> seconds{run_once(0, 0)};
  if (repeats_) {
    seconds.resize(*repeats_);
    for (std::size_t i = 0; i < seconds.size(); ++i) seconds[i] = run_once(i, seconds.size());
  }
  report_.steps.push_back({std::move(step), median(std::move(seconds)), memory.peak_bytes()});
  report_.seconds(Phase::compute) += report_.steps.back().seconds;
  if (!arguments_.has("profile")) return;
  forget();
  report_.steps.back().phases = profile_phases(device_.executor, run);
}

void Job::verify(const std::function<void()>& check) {
  if (arguments_.has("verify")) timed(Phase::verify, check);
}

void Job::write(std::string_view option, const std::function<void(OutputFile&)>& writer) {
  OutputFile* file = output(option);
  if (file == nullptr) return;
  if (is_standard_output(*file)) status_.close();  // it would tear rows that go to the same terminal
  timed(Phase::write, [&] { writer(*file); });
}

void Job::gather_ranks() {
  const Ranks::Traffic traffic = ranks_->traffic();
  const Report::Rank own{report_.device == "cuda", total_.seconds(),     traffic.waiting_seconds, traffic.bytes,
                         traffic.messages,         peak_resident_bytes()};
  for (const std::string& bytes : ranks_->gather({reinterpret_cast<const char*>(&own), sizeof(own)})) {
    bytes.copy(reinterpret_cast<char*>(&report_.ranks.emplace_back()), sizeof(own));
  }
  report_.add("ranks", report_.ranks.size());
}

void Job::finish() {
  if (ranks_ != nullptr) gather_ranks();
  if (!is_leader()) return;
  bool output_taken = false;
  for (auto& [option, file] : outputs_) {
    timed(Phase::write, [&] { file.commit(); });
    output_taken = output_taken || is_standard_output(file);
  }
  status_.close();

  if (arguments_.has("verify")) report_.add("verified", true);
  report_.total_seconds = total_.seconds();
  report_.peak_host_bytes = peak_resident_bytes();
  const bool json = arguments_.has("json");
  if (!json && arguments_.has("quiet")) return;
  const bool profile = arguments_.has("profile");
  std::FILE* stream = output_taken ? stderr : stdout;
  fmt::print(stream, "{}", json ? report_.json(profile) : report_.text(profile));
  if (std::fflush(stream) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the report");
}

void Job::abandon() {
  status_.close();
  outputs_.clear();
}

void require(bool holds, std::string_view what) {
  if (!holds) throw Disagreement(fmt::format("the serial check disagrees about {}", what));
}

}  // namespace unspool::app
