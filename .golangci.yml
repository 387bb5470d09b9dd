version: "2"
run:
  build-tags: [jaeger, opensearch, prometheus, faults]
linters:
  default: standard
  enable: [errorlint, forbidigo, misspell, unconvert, unparam]
  settings:
    forbidigo:
      forbid:
        - pattern: ^t\.Skip
          msg: use harness.LeaveOut, so that make test names the test and CI fails it
    misspell:
      mode: restricted
