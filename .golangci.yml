version: "2"
run:
  build-tags: [jaeger, opensearch, prometheus, runtimes, faults]
linters:
  default: standard
  enable: [errorlint, forbidigo, lll, misspell, revive, unconvert, unparam]
  settings:
    forbidigo:
      forbid:
        - pattern: ^t\.Skip
          msg: use harness.LeaveOut, so that make test names the test and CI fails it
    lll:
      line-length: 120
    misspell:
      mode: restricted
    revive:
      rules:
        - name: exported
          arguments: [disable-stuttering-check]
        - name: package-comments
  exclusions:
    rules:
      - path: _test\.go$|^test/ # a table's case reads best on one line
        linters: [lll]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
