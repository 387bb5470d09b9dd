repo:
  namespace: omptel
