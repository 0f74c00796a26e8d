# Reference implementations for the logit.

fit_weighted_logit <- function(
  x,
  y,
  weights = rep(1, length(y)),
  offset = NULL
) {
  glm.fit(
    x,
    y,
    weights,
    offset = offset,
    family = quasibinomial(),
    control = list(epsilon = 1e-13, maxit = 100)
  )
}

# Appends the pseudo-observations that are equivalent to Firth's penalty at
# `beta`.
add_firth_pseudo_rows <- function(x, y, beta) {
  risk <- plogis(c(x %*% beta))
  leverage <- hat(x * sqrt(risk * (1 - risk)), intercept = FALSE)
  list(
    x = rbind(x, x, x),
    y = c(y, rep(0:1, each = length(y))),
    w = c(rep(1, length(y)), leverage / 2, leverage / 2),
    made_up = rep(c(0, 1, 1), each = length(y))
  )
}
