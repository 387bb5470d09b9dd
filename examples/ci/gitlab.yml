# Fails a pipeline that offloads more than the committed baseline, offload.json. Put your own build and
# program in the place of solver. docs/ci.md says how to write the baseline.
# The runner needs a clang that can offload, and omptel on the PATH. It needs no GPU.
offload:
  script:
    - clang -g -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu solver.c -o solver
    - omptel run --strict -- ./solver
    - omptel diff offload.json omptel-traces --format junit -o offload.xml
  artifacts:
    when: always
    reports:
      junit: offload.xml
