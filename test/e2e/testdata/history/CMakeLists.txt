# The project to which gate_history_test.go plays its commits. The test copies examples/ci/omptel.cmake beside this file.
cmake_minimum_required(VERSION 3.13)
project(plate CXX)

set(OFFLOAD -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu)
add_compile_options(-g -O1 ${OFFLOAD})
add_link_options(${OFFLOAD} LINKER:--allow-shlib-undefined) # else ld reads all of libLLVM
include_directories(port)

add_executable(solver src/solver.cpp)

find_path(MPICH_HEADERS mpi.h PATH_SUFFIXES mpich REQUIRED)
add_executable(halo tests/halo.cpp)
target_include_directories(halo PRIVATE ${MPICH_HEADERS})
target_link_libraries(halo mpich)

enable_testing()
add_test(NAME converge COMMAND solver 100)
add_test(NAME restart COMMAND sh ${PROJECT_SOURCE_DIR}/tests/restart.sh $<TARGET_FILE:solver>)
add_test(NAME exchange COMMAND ${MPIRUN} $<TARGET_FILE:halo>) # MPIRUN starts two ranks

include(omptel.cmake)
omptel_gate(offload.json)
