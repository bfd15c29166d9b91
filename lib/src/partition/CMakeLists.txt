add_library(unspool_partition STATIC bisect.cpp repair.cpp split.cpp trade.cpp)
unspool_portable_sources(unspool_partition coarsen.cpp multilevel.cpp partition.cpp refine.cpp)
target_include_directories(unspool_partition PRIVATE ..)
target_link_libraries(unspool_partition PUBLIC unspool_core)
