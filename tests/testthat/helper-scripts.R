# The rare label, "bad", is the first level.
loans <- seeded({
  x <- rnorm(600)
  data.frame(x, y = factor(ifelse(runif(600) < plogis(x - 2), "bad", "good")))
})

true_auc <- compute_pairwise_auc(loans$y == "bad", loans$x)

eval_glm <- function(formula, data, ...) {
  ROSE.eval(formula, data, glm, control.learner = list(family = binomial), ...)
}
