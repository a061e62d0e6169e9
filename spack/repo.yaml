repo:
  namespace: halogrid
