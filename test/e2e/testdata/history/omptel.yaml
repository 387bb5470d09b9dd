wrappers: [port/*]
budgets:
  - site: relax
    kernels: 150
