# Gates heat_tuned on offload.json. Configure with -DCMAKE_C_COMPILER=clang, and omptel on the PATH.
cmake_minimum_required(VERSION 3.13)
project(heat C)
find_program(OMPTEL omptel REQUIRED)

set(OFFLOAD -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu)
add_executable(heat_tuned ../heat_tuned.c)
target_compile_options(heat_tuned PRIVATE -g -O2 ${OFFLOAD})
target_link_options(heat_tuned PRIVATE ${OFFLOAD})

enable_testing()
add_test(NAME offload_clean COMMAND ${CMAKE_COMMAND} -E remove_directory traces)
add_test(NAME offload_trace COMMAND ${OMPTEL} run -o traces -- $<TARGET_FILE:heat_tuned>)
add_test(NAME offload_gate COMMAND ${OMPTEL} diff ${PROJECT_SOURCE_DIR}/offload.json traces)
set_tests_properties(offload_clean PROPERTIES FIXTURES_SETUP clean)
set_tests_properties(offload_trace PROPERTIES FIXTURES_REQUIRED clean FIXTURES_SETUP trace)
set_tests_properties(offload_gate PROPERTIES FIXTURES_REQUIRED trace)
