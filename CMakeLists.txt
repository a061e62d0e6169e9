cmake_minimum_required(VERSION 3.22)
project(halogrid VERSION 0.1.0 LANGUAGES C)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Compilers)
include(Modules)

find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)

add_subdirectory(core)
add_subdirectory(comm)
add_subdirectory(fft3d)
add_subdirectory(batched)
add_subdirectory(lattice)
add_subdirectory(multigrid)
add_subdirectory(treesearch)
add_subdirectory(io)
add_subdirectory(app)

option(HALOGRID_HIP "Also build halogrid-hip, the searches for AMD GPUs" OFF)
if(HALOGRID_HIP)
  include(Hip)
endif()

option(HALOGRID_TESTS "Build the tests" ON)
if(HALOGRID_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

add_subdirectory(bench)
