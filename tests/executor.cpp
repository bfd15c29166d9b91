#include <atomic>
#include <future>
#include <random>
#include <thread>
#include <unspool/list.hpp>
#include <unspool/resources.hpp>
#include <unspool/spanning_forest.hpp>

#include "reference/lists.hpp"
#include "support.hpp"

#if UNSPOOL_HAS_CUDA
#include <cuda.h>
#include <cuda_runtime_api.h>
#endif

namespace unspool::test {
namespace {

/// Returns a verdict, as doctest's context belongs to the main thread.
template <class Exec>
bool ranks_correctly(const Exec& exec, std::uint64_t seed = 0) {
  const auto next = make_list({.shape = ListShape::random, .nodes = 50'000, .seed = seed});
  return exec.download(rank_lists(exec, exec.upload(next).view()).rank) ==
         reference::walk_lists<std::int32_t>(next).rank;
}

template <class Make>
void check_side_by_side(Make make) {
  std::array<bool, 3> correct{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(correct.size());
    for (std::size_t i = 0; i < correct.size(); ++i)
      threads.emplace_back([&, i] { correct[i] = ranks_correctly(make(), i); });
  }
  CHECK(std::ranges::count(correct, true) == 3);
}

template <class Exec>
void check_freed_elsewhere(const Exec& exec) {
  const auto next = exec.upload(make_list({ListShape::random, 600'000}));
  const std::size_t before = exec.memory().bytes_in_use();
  std::jthread([ranking = rank_lists(exec, next.view())]() mutable { ranking = {}; }).join();
  CHECK(exec.memory().bytes_in_use() == before);
  CHECK(ranks_correctly(exec));
}

TEST_SUITE_BEGIN("executor");

TEST_ON_EXECUTORS("copies go there and back") {
  const auto exec = make_executor<Exec>();
  for (const std::size_t size : {0, 1, 1000, 700'000}) {
    const auto host = random_values<std::int64_t>(size, size);
    const auto buffer = exec.upload(host);
    CHECK(reinterpret_cast<std::uintptr_t>(buffer.data()) % 64 == 0);
    CHECK(exec.memory().bytes_in_use() == size * sizeof(std::int64_t));
    CHECK_SAME(exec.download(buffer), host);
  }
  CHECK(exec.memory().bytes_in_use() == 0);
  CHECK(exec.memory().peak_bytes() == 700'000 * sizeof(std::int64_t));
}

TEST_CASE("the host's blocks never overlap, however they are split and merged") {
  for (const std::size_t limit : {SIZE_MAX, std::size_t{16} << 20}) {
    const Cpu cpu(1);
    hold_at_most(cpu, limit);
    std::mt19937 random(5);
    std::array<Buffer<std::uint32_t>, 12> buffers;
    for (int turn = 0; turn < 300; ++turn) {
      const auto slot = static_cast<std::uint32_t>(random() % buffers.size());
      Buffer<std::uint32_t>& buffer = buffers.at(slot);
      CHECK(std::ranges::count(buffer.view(), slot) == std::ssize(buffer.view()));
      buffer = cpu.allocate<std::uint32_t>(random() % (1U << (14 + random() % 8)));
      CHECK(reinterpret_cast<std::uintptr_t>(buffer.data()) % 64 == 0);
      std::ranges::fill(buffer.span(), slot);
    }
  }
}

TEST_ON_EXECUTORS("a buffer may outlive its executor") {
  const std::vector host{1, 2, 3};
  const auto buffer = make_executor<Exec>().upload(host);
  CHECK_SAME(make_executor<Exec>().download(buffer), host);
}

TEST_ON_EXECUTORS("a buffer may be freed on another thread") { check_freed_elsewhere(make_executor<Exec>()); }

TEST_ON_EXECUTORS("executors work side by side") { check_side_by_side(make_executor<Exec>); }

TEST_ON_EXECUTORS("running out of memory leaves the executor usable") {
  const auto exec = make_executor<Exec>();
  CHECK_THROWS_AS((void)exec.template allocate<char>(std::size_t{1} << 50), OutOfMemory);
  CHECK_THROWS_AS((void)exec.template allocate<double>(SIZE_MAX / 4), OutOfMemory);
  CHECK(exec.memory().bytes_in_use() == 0);
  CHECK(ranks_correctly(exec));
}

TEST_ON_EXECUTORS("a refused input leaks nothing, and leaves the executor usable") {
  const auto exec = make_executor<Exec>();
  CHECK_THROWS_AS(rank_lists(exec, exec.upload(std::vector{1, 2, 1}).view()), InvalidInput);
  CHECK_THROWS_AS(minimum_spanning_forest(exec, exec.upload(HostGraph<>{2, {0}, {2}}.view())), InvalidInput);
  CHECK(exec.memory().bytes_in_use() == 0);
  CHECK(ranks_correctly(exec));
}

TEST_ON_EXECUTORS("inputs need no alignment beyond their type's") {
  const auto exec = make_executor<Exec>();
  auto host = make_list({ListShape::half_ordered, 30'000});
  const auto expected = reference::walk_lists<std::int32_t>(host).rank;
  host.insert(host.begin(), 0);
  CHECK_SAME(exec.download(rank_lists(exec, exec.upload(host).view().subspan(1)).rank), expected);

  auto graph = random_multigraph(3000, 30'000, 1);
  graph.target[0] = graph.source[0];
  const auto edges = exec.upload(graph.view());
  const EdgeView<std::int32_t> rest{{edges.vertices, edges.source.subspan(1), edges.target.subspan(1)},
                                    edges.weight.subspan(1)};
  CHECK(minimum_spanning_forest(exec, rest).weight == minimum_spanning_forest(exec, edges).weight);
}

TEST_CASE("a parallel loop covers its range once, and rethrows the first failure") {
  const Cpu cpu(4);
  std::vector<int> visits(1001);
  cpu.parallel_for(visits.size(), 10, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) ++visits[i];
  });
  CHECK_SAME(visits, std::vector(1001, 1));
  const auto fail_from_500 = [](std::size_t begin, std::size_t /*end*/) {
    if (begin >= 500) throw Error(std::to_string(begin));
  };
  CHECK_THROWS_WITH(cpu.parallel_for(1000, 10, fail_from_500), "500");
}

#if UNSPOOL_HAS_CUDA

class Stream {
 public:
  Stream() { REQUIRE(cudaStreamCreate(&handle_) == cudaSuccess); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(handle_); }

  [[nodiscard]] cudaStream_t get() const { return handle_; }

 private:
  cudaStream_t handle_ = nullptr;
};

/// Keeps a stream busy until the flag is set, or for 20 s.
void hold(void* flag) {
  for (int waited = 0; waited < 20'000 && !*static_cast<std::atomic<bool>*>(flag); ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

TEST_CASE("Cuda works after what the caller's stream already holds") {
  const Stream stream;
  const Cuda gpu(stream.get());
  CHECK(gpu.stream() == stream.get());
  auto next = gpu.upload(make_list({ListShape::ordered, 100'000}));
  const auto dawdle = [](void* /*nothing*/) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
  REQUIRE(cudaLaunchHostFunc(stream.get(), dawdle, nullptr) == cudaSuccess);
  REQUIRE(cudaMemsetAsync(next.data(), 0xFF, next.size() * sizeof(std::int32_t), stream.get()) == cudaSuccess);
  CHECK(rank_lists(gpu, next.view()).lists == next.size());
}

TEST_CASE("Cuda waits for no other stream once it is warm") {
  const Cuda gpu;
  const auto edges = gpu.upload(make_graph({GraphShape::uniform, 20'000}).view());
  const auto work = [&] {
    return ranks_correctly(gpu) && root_forest(gpu, edges, minimum_spanning_forest(gpu, edges)).trees == 1;
  };
  CHECK(work());

  // A call that waited for this stream, or used the default stream, would return only after the hold gave up.
  const Stream held;
  std::atomic<bool> released = false;
  REQUIRE(cudaLaunchHostFunc(held.get(), hold, &released) == cudaSuccess);
  CHECK(work());
  CHECK(cudaStreamQuery(held.get()) == cudaErrorNotReady);
  released = true;
  CHECK(cudaStreamSynchronize(held.get()) == cudaSuccess);
}

TEST_CASE("Cuda takes all its memory from the caller's allocator") {
  const Stream stream;
  std::size_t lent = 0;
  std::size_t budget = SIZE_MAX;
  const auto allocate = [&](std::size_t bytes, cudaStream_t on) {
    void* block = nullptr;
    if (lent + bytes > budget || cudaMallocAsync(&block, bytes, on) != cudaSuccess) throw std::bad_alloc();
    lent += bytes;
    return block;
  };
  const auto deallocate = [&](void* block, std::size_t bytes, cudaStream_t on) {
    cudaFreeAsync(block, on);
    lent -= bytes;
  };
  const Cuda gpu(stream.get(), {allocate, deallocate});
  const auto next = gpu.upload(make_list({ListShape::random, 100'000}));
  CHECK(lent == next.view().size_bytes());

  budget = 2 * lent;
  CHECK_THROWS_WITH_AS(rank_lists(gpu, next.view()), doctest::Contains("needed"), OutOfMemory);
  budget = SIZE_MAX;
  CHECK(ranks_correctly(gpu));
  CHECK(lent == next.view().size_bytes());
}

/// What the pool of this block holds of the driver's memory. The device's free memory would count other processes too.
std::uint64_t bytes_of_pool(const void* block) {
  void* function = nullptr;
  REQUIRE(cudaGetDriverEntryPointByVersion("cuPointerGetAttribute", &function, CUDA_VERSION, cudaEnableDefault) ==
          cudaSuccess);
  const auto get_attribute = reinterpret_cast<decltype(&cuPointerGetAttribute)>(function);
  cudaMemPool_t pool = nullptr;
  REQUIRE(get_attribute(static_cast<void*>(&pool), CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,
                        reinterpret_cast<CUdeviceptr>(block)) == CUDA_SUCCESS);
  std::uint64_t bytes = 0;
  REQUIRE(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &bytes) == cudaSuccess);
  return bytes;
}

TEST_CASE("Cuda takes nothing from the driver once it is warm") {
  const Cuda gpu;
  const auto edges = gpu.upload(make_graph({GraphShape::uniform, 1'000'000}).view());
  const auto held_after_work = [&] {
    CHECK(root_forest(gpu, edges, minimum_spanning_forest(gpu, edges)).trees > 0);
    gpu.wait();
    return bytes_of_pool(edges.source.data());
  };
  // The blocks have found their places in the pool by the third call.
  for (int call = 0; call < 2; ++call) CHECK(held_after_work() >= gpu.memory().peak_bytes());
  const std::uint64_t warm = held_after_work();
  for (int call = 0; call < 7; ++call) CHECK(held_after_work() == warm);
}

TEST_CASE("Cuda holds up no other stream") {
  const Stream stream;
  const Cuda gpu(stream.get());
  const Cuda other;
  CHECK(ranks_correctly(gpu));
  CHECK(ranks_correctly(other));

  // The first call is stuck behind the hold for as long as the second takes.
  std::atomic<bool> released = false;
  REQUIRE(cudaLaunchHostFunc(stream.get(), hold, &released) == cudaSuccess);
  auto stuck = std::async(std::launch::async, [&] { return ranks_correctly(gpu); });
  CHECK(stuck.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);
  CHECK(ranks_correctly(other));
  CHECK(cudaStreamQuery(stream.get()) == cudaErrorNotReady);
  released = true;
  CHECK(stuck.get());
}

TEST_CASE("Cuda works on per-thread default streams") {
  check_side_by_side([] { return Cuda(cudaStreamPerThread); });
  check_freed_elsewhere(Cuda(cudaStreamPerThread));
}

#endif

TEST_SUITE_END();

}  // namespace
}  // namespace unspool::test
