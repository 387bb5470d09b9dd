# Fails a pull request that offloads more than the committed baseline, offload.json. Put your own build and
# program in the place of solver. docs/ci.md says how to write the baseline.
name: offload
on: [pull_request]
jobs:
  gate:
    # Any runner with a clang that can offload, and omptel on the PATH. It needs no GPU.
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - run: clang -g -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu solver.c -o solver
      - run: omptel run --strict -- ./solver
      - run: omptel diff offload.json omptel-traces --format github
      - if: ${{ !cancelled() }}
        run: omptel diff offload.json omptel-traces --format markdown >> "$GITHUB_STEP_SUMMARY"
