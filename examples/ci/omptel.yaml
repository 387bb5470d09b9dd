# What omptel diff tolerates. docs/ci.md lists the keys.
tolerance:
  bytes: 1%
budgets:
  - peak_bytes: 2 MiB
  - site: heat_tuned.c:step
    copies: 0
ignore:
  - tests/*
