#' A binary classification tree
#'
#' @description
#' Grows a single classification tree (CART; Breiman and others, 1984), and
#' scores a row by the share of positives in its leaf. Use it when the rule must
#' be read as a few yes-or-no questions. [learner_blend()] is usually more
#' accurate. By default the training rows are first balanced by ROSE.
#'
#' There are three criteria for choosing a split. Each comes with the stopping
#' rule that suits it:
#'
#' * `"gini"` grows the default tree of `rpart::rpart()`, on complete data
#'   without ties. It prunes splits that do not reduce misclassification, so
#'   with a rare class and `sampler = "none"` it often keeps no split at all.
#' * `"deviance"` grows the default tree of `tree::tree()`.
#' * `"hellinger"` uses the Hellinger distance between the classes (Cieslak and
#'   Chawla, 2008). Neither its splits nor its stopping rule depend on the class
#'   shares, so it needs no sampler.
#'
#' At each split, missing values go to the side where they help most, and may be
#' split off by themselves. A category or a missing value that a node never saw
#' takes the branch that is larger in the population.
#'
#' @param split A string: the criterion, `"gini"`, `"deviance"` or
#'   `"hellinger"`.
#' @param leaves A whole number, or `Inf`: the most leaves. A larger tree is
#'   pruned to this size, starting with its least useful splits (weakest-link
#'   pruning).
#' @param ... Must be empty, so that the arguments below are named.
#' @param min_split A whole number: the fewest rows that a node needs to be
#'   split. `NULL` means 10 for `"deviance"`, else 20.
#' @param min_leaf A whole number: the fewest rows in a leaf. `NULL` means 5 for
#'   `"deviance"`, else 7.
#' @param cp A number from 0 to 1: the complexity parameter. A split must save
#'   this share of the `cost` of a tree with no splits, so larger values give
#'   smaller trees.
#' @param cost A string: what a split must reduce. Under `"error"` it is the
#'   misclassified rows, and the grown tree is pruned by cost-complexity. Under
#'   `"impurity"` it is the criterion, and growth stops at a split that lowers
#'   it too little. `NULL` means `"error"` for `"gini"`, else `"impurity"`.
#' @param max_depth A whole number, or `Inf`: the most splits above a leaf.
#' @inherit learner_logit return
#' @family learners
#' @references Breiman, L., Friedman, J. H., Olshen, R. A. and Stone, C. J.
#'   (1984). *Classification and Regression Trees*. Wadsworth.
#'
#'   Cieslak, D. A. and Chawla, N. V. (2008). Learning decision trees for
#'   unbalanced data. In *Machine Learning and Knowledge Discovery in
#'   Databases*, 241-256. Springer.
#' @examples
#' rare <- generate_gaussians(500, share = 0.05)
#' fit_balanced(y ~ ., rare, learner_cart(leaves = 4))
#' fit_balanced(y ~ ., rare, learner_cart("hellinger", 4), sampler = "none")
#' @export
learner_cart <- function(
  split = c("gini", "deviance", "hellinger"),
  leaves = Inf,
  ...,
  min_split = NULL,
  min_leaf = NULL,
  cp = 0.01,
  cost = NULL,
  max_depth = 30
) {
  check_dots_empty(...)
  split <- check_choice(split, c("gini", "deviance", "hellinger"))
  min_split <- min_split %||% if (split == "deviance") 10 else 20
  min_leaf <- min_leaf %||% if (split == "deviance") 5 else 7
  cost <- cost %||% if (split == "gini") "error" else "impurity"
  new_spec(
    "learner",
    "cart",
    split = split,
    leaves = check_count(leaves),
    min_split = check_count(min_split),
    min_leaf = check_count(min_leaf),
    cp = check_number(cp, 0, 1),
    cost = check_choice(cost, c("error", "impurity")),
    max_depth = check_count(max_depth, min = 0)
  )
}
