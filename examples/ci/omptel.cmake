# omptel's CI gate for a CTest project. Copy this file and include() it. After the last add_test(), add:
#
#   omptel_gate(offload.json)
#
# Then `ctest -R offload_gate` traces all other tests as one run, and compares that run with the baseline.
# A plain `ctest` does that too, and also runs each test untraced. To run the traced tests in parallel, set
# CTEST_PARALLEL_LEVEL in the environment.
#
# To write the first baseline, run `ctest -R offload_trace`. Then, in the folder of CMakeLists.txt, run this with your
# build folder for BUILD:
#
#   omptel baseline BUILD/offload/traces -o offload.json
find_program(OMPTEL omptel REQUIRED)

# Sets OMPTEL_TEST to the test's name for each test of this directory, so that the gate compares each by itself.
# Call it at the end of each subdirectory that adds tests.
function(omptel_name_tests)
  get_property(tests DIRECTORY PROPERTY TESTS)
  foreach(test IN LISTS tests)
    set_property(TEST "${test}" APPEND PROPERTY ENVIRONMENT "OMPTEL_TEST=${test}")
  endforeach()
endfunction()

# Adds the gate. Further arguments go to omptel diff, which runs in this source directory and reads omptel.yaml there.
function(omptel_gate baseline)
  omptel_name_tests()

  # The traced ctest starts from a folder of its own, or it would overwrite the logs of the ctest that runs it.
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/offload")
  file(WRITE "${folder}/CTestTestfile.cmake" "subdirs(..)\n")

  add_test(NAME offload_clean COMMAND "${CMAKE_COMMAND}" -E remove_directory "${folder}/traces")
  add_test(NAME offload_trace WORKING_DIRECTORY "${folder}"
    COMMAND "${OMPTEL}" run --strict --quiet -o "${folder}/traces" --
      "${CMAKE_CTEST_COMMAND}" -C "$<CONFIG>" --output-on-failure -E "^offload_(clean|trace|gate)$")
  add_test(NAME offload_gate WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMAND "${OMPTEL}" diff "${baseline}" "${folder}/traces" ${ARGN})

  set_tests_properties(offload_clean PROPERTIES FIXTURES_SETUP offload_clean)
  # Without RUN_SERIAL, `ctest -j` could run a test traced and untraced at once, and both would write the same files.
  set_tests_properties(offload_trace PROPERTIES FIXTURES_REQUIRED offload_clean FIXTURES_SETUP offload_trace RUN_SERIAL ON)
  set_tests_properties(offload_gate PROPERTIES FIXTURES_REQUIRED offload_trace)
endfunction()
