# Maximum input sizes, documented in `?rosebud`. Exceeding one is an error, with
# two exceptions: above `expanded` cases, counts become weights, and above
# `covariance` terms, a logit stores no standard errors.
limits <- list(
  rows = 1e9,
  replicates = 1e5,
  bags = 1e4,
  offset = 50,
  expanded = 2.5e5,
  classes = 50,
  segments = 500,
  covariance = 500,
  neighbors = 1e3,
  searched_cells = 1e8,
  products = 2.5e8,
  categories = 1e4,
  ensemble_categories = 1e6
)
