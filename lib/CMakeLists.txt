find_package(OpenMP REQUIRED COMPONENTS CXX)

# The executors and the algorithms.
add_library(unspool_core STATIC src/exec/cpu.cpp src/exec/cpu_arrays.cpp src/exec/host_memory.cpp src/exec/memory.cpp
  src/exec/profile.cpp src/exec/resources.cpp)
unspool_portable_sources(unspool_core
  src/exec/floors.cpp
  src/list/rank.cpp src/list/scan.cpp
  src/tree/paths.cpp src/tree/root.cpp src/tree/sums.cpp
  src/graph/accumulator.cpp
  src/graph/cluster.cpp src/graph/components.cpp src/graph/dendrogram.cpp src/graph/forest_edges.cpp
  src/graph/spanning_forest.cpp)
target_include_directories(unspool_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_compile_definitions(unspool_core PUBLIC UNSPOOL_HAS_CUDA=$<BOOL:${UNSPOOL_HAS_CUDA}>)
target_link_libraries(unspool_core PRIVATE OpenMP::OpenMP_CXX)
if(UNSPOOL_HAS_CUDA)
  target_sources(unspool_core PRIVATE src/exec/cuda.cpp src/exec/cuda_arrays.cu src/exec/cuda_pool.cpp)
  target_link_libraries(unspool_core PUBLIC CUDA::cudart_static)
  target_compile_options(unspool_core PUBLIC
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--extended-lambda;--expt-relaxed-constexpr>")
endif()

add_subdirectory(src/generate)
add_subdirectory(src/io)
add_subdirectory(src/partition)
add_subdirectory(src/postings)
add_subdirectory(src/stream)

add_library(unspool INTERFACE)
add_library(unspool::unspool ALIAS unspool)
target_compile_features(unspool INTERFACE cxx_std_20)
target_link_libraries(unspool INTERFACE
  unspool_core unspool_generate unspool_io unspool_partition unspool_collections unspool_stream)

if(UNSPOOL_INDEXING OR UNSPOOL_APPS OR UNSPOOL_TESTS)
  add_subdirectory(src/index)
endif()
