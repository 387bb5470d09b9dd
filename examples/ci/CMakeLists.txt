# A CTest project whose test offload_gate fails if heat_tuned offloads more than the baseline, offload.json.
# Configure it with -DCMAKE_C_COMPILER=clang, and with omptel on the PATH.
cmake_minimum_required(VERSION 3.13)
project(heat C)

set(OFFLOAD -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu)
add_executable(heat_tuned ../heat_tuned.c)
target_compile_options(heat_tuned PRIVATE -g -O2 ${OFFLOAD})
target_link_options(heat_tuned PRIVATE ${OFFLOAD})

enable_testing()
add_test(NAME heat COMMAND heat_tuned)

include(omptel.cmake)
omptel_gate(offload.json)
