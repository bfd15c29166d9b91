#include <omp.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <mutex>
#include <numeric>

#include "exec/host_memory.hpp"
#include "unspool/profile.hpp"
#include "unspool/resources.hpp"

namespace unspool {
namespace {

template <class Run>
void run_on_team(int threads, std::size_t pieces, const Run& run) {
  std::mutex mutex;
  std::exception_ptr failure;
  std::size_t failed_piece = pieces;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    try {
      run(piece);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (piece < failed_piece) {
        failed_piece = piece;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

Cpu::Cpu(int threads)
    : ExecutorBase(std::make_shared<detail::HostMemory>()), threads_(threads > 0 ? threads : omp_get_max_threads()) {}

void hold_at_most(const Cpu& cpu, std::size_t bytes) {
  static_cast<detail::HostMemory&>(cpu.memory()).hold_at_most(bytes);
}

std::string Cpu::name() const { return "CPU, " + std::to_string(threads_) + (threads_ == 1 ? " thread" : " threads"); }

void Cpu::parallel_for(std::size_t size, std::size_t grain,
                       const std::function<void(std::size_t, std::size_t)>& work) const {
  const std::size_t pieces = (size + grain - 1) / grain;
  std::vector<double> busy(profile() != nullptr && omp_in_parallel() == 0 ? threads_ : 0);
  const auto run = [&](std::size_t piece) {
    const double start = busy.empty() ? 0 : omp_get_wtime();
    work(piece * grain, std::min(size, (piece + 1) * grain));
    if (!busy.empty()) busy[omp_get_thread_num()] += omp_get_wtime() - start;
  };
  if (pieces <= 1 || threads_ == 1) {
    for (std::size_t piece = 0; piece < pieces; ++piece) run(piece);
  } else {
    run_on_team(threads_, pieces, run);
  }
  if (!busy.empty()) profile()->add_work(std::reduce(busy.begin(), busy.end()) / threads_, std::ranges::max(busy));
}

void Cpu::copy(void* to, const void* from, std::size_t bytes) const {
  parallel_for(bytes, std::size_t{2} << 20, [&](std::size_t begin, std::size_t end) {
    std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin, end - begin);
  });
}

}  // namespace unspool
