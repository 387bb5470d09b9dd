version: "2"
run:
  build-tags: [jaeger, opensearch, faults]
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam]
  settings:
    misspell:
      mode: restricted
