# Settings for omptel diff, which reads omptel.yaml in the folder where it runs. docs/ci.md lists the keys.
tolerance:
  bytes: 1%                  # each site may copy 1% more bytes than in the baseline
budgets:                     # these hold whatever the baseline says
  - peak_bytes: 2 MiB
  - site: heat_tuned.c:step  # this function must copy nothing
    copies: 0
ignore:                      # sites in these files are not judged
  - tests/*
