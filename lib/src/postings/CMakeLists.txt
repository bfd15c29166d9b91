# Compressed postings on both executors.
add_library(unspool_postings STATIC
  decode_cpu.cpp decode_parts.cpp part_plan.cpp query_plan.cpp streams_cpu.cpp unpack_cpu.cpp)
unspool_portable_sources(unspool_postings decode.cpp encode.cpp load.cpp search.cpp streams.cpp)
if(UNSPOOL_HAS_CUDA)
  target_sources(unspool_postings PRIVATE decode_cuda.cu streams_cuda.cu)
endif()
target_include_directories(unspool_postings PRIVATE ..)
target_link_libraries(unspool_postings PUBLIC unspool_core)
# A fused multiply-add would round the scores differently on each executor.
target_compile_options(unspool_postings PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off> $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)

find_package(fmt REQUIRED)
find_path(UNSPOOL_PROTOZERO protozero/pbf_reader.hpp REQUIRED)
find_library(UNSPOOL_XXHASH xxhash REQUIRED)

# Index files, CIFF, PISA collections and synthetic ones.
add_library(unspool_collections STATIC
  ciff_reader.cpp ciff_writer.cpp collection.cpp corpus.cpp index.cpp index_checks.cpp index_outline.cpp
  index_reader.cpp index_shards.cpp index_store.cpp index_writer.cpp locked_file.cpp count_names.cpp
  pisa.cpp query_file.cpp zipf.cpp)
target_include_directories(unspool_collections PRIVATE ..)
target_include_directories(unspool_collections SYSTEM PRIVATE ${UNSPOOL_PROTOZERO})
target_link_libraries(unspool_collections PUBLIC unspool_postings unspool_io PRIVATE fmt::fmt ${UNSPOOL_XXHASH})
