#' A C4.5 decision tree
#'
#' Grows a single tree by Quinlan's C4.5, release 8. Use it for a tree that
#' gives each category its own branch, or to repeat a study that used C4.5.
#' [learner_cart()] grows a binary tree, and [learner_blend()] is usually more
#' accurate than either. By default the training rows are first balanced by
#' ROSE.
#'
#' @section How the tree is grown:
#' Of the splits whose information gain is at least average, C4.5 takes the one
#' with the highest gain ratio. A numeric predictor's gain is reduced according
#' to how many split points it offers. Ordered factors are split as numbers are.
#' A row with a missing value goes down every branch, with a fraction of its
#' weight in each. If more than 100 of a split's branches would be empty they
#' are left out, and their categories are treated as missing.
#'
#' The tree is then pruned, using a pessimistic estimate of each subtree's error
#' rate. A subtree may be replaced by a leaf, or by its largest branch (subtree
#' raising).
#'
#' A leaf's score is its share of positives, shrunk towards the share `b` in all
#' the rows that the tree was grown on. With `n` rows, of which `p` are
#' positive, it is the m-estimate `(p + b * m) / (n + m)`.
#'
#' @param min_cases A whole number: a split must have at least two branches with
#'   this many rows.
#' @param confidence A number between 0 and 0.5. Smaller values prune more.
#' @param prior_positives A number: `b * m` in the leaf's score. Larger values
#'   shrink more, and 0 gives the leaf's own share.
#' @param prune A flag: whether to prune.
#' @inherit learner_logit return
#' @family learners
#' @references Quinlan, J. R. (1993). *C4.5: Programs for Machine Learning*.
#'   Morgan Kaufmann.
#'
#'   Quinlan, J. R. (1996). Improved use of continuous attributes in C4.5.
#'   *Journal of Artificial Intelligence Research*, 4, 77-90.
#' @examples
#' fit_balanced(Species == "virginica" ~ ., iris, learner_c45(), "none")
#' @export
learner_c45 <- function(
  min_cases = 2,
  confidence = 0.25,
  prior_positives = 10,
  prune = TRUE
) {
  new_spec(
    "learner",
    "c45",
    min_cases = check_count(min_cases, max = limits$rows),
    confidence = check_number(
      check_fraction(confidence),
      0,
      0.5,
      arg = "confidence"
    ),
    prior_positives = check_number(prior_positives, 0, limits$rows),
    prune = check_flag(prune)
  )
}
