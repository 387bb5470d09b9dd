# Fails a pull request that offloads more than the committed baseline, offload.json, or has a mapping mistake.
# Put your own build and program in the place of solver, and the repository that you got omptel from in the place
# of OWNER/omptel. docs/ci.md says how to write the baseline.
name: offload
on: [pull_request]
jobs:
  gate:
    runs-on: self-hosted # any with a clang that can offload; it needs no GPU
    steps:
      - uses: actions/checkout@v4
      - run: clang -g -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu solver.c -o solver
      - uses: OWNER/omptel@v0.3.0
        with:
          command: ./solver
          baseline: offload.json
          mistakes: ./solver --size 32
