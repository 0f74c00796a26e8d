max_ensemble_folds <- 20
max_ensemble_trees <- 10000
max_tree_leaves <- 256

#' The most accurate rule: a blend of a ridge, a forest and a booster
#'
#' @description
#' The default learner. It fits [learner_ridge()], [learner_forest()] and
#' [learner_boost()], and takes a weighted sum of their log-odds. The weights
#' are learned by cross-validation, which is known as stacking (Wolpert, 1992).
#' Use it when accuracy comes first. It needs no tuning and no sampler.
#'
#' The blend and its three members are called the ensembles. A blend has no
#' coefficients, but [reasons()], [variable_importance()] and [partial_effect()]
#' explain what it does.
#'
#' @section How the ensembles work:
#' The training rows are split into `folds`, which respect any groups and time.
#' Each fold is held out in turn, and the model is fitted to the other rows. The
#' held-out rows choose the number of boosting rounds, the ridge's penalty and
#' the blend's weights, and they calibrate the risks. The rule is the average of
#' these fits. With `time`, or if there are under 3 folds, or the data cannot
#' fill all of them, it is instead one more fit, to all the rows.
#'
#' * **Samplers.** By default there is none. If you give one, it is run inside
#'   each fold, and decides which rows a tree sees. If it makes synthetic rows,
#'   as ROSE and SMOTE do, each real rare row keeps half of its weight. The
#'   other half goes to a few synthetic rows made from it.
#' * **Numbers** are grouped, for the trees, into at most 255 bins, which are
#'   finest in the tails. An infinite value counts as the most extreme one. At a
#'   split, missing values go to the side where they help most. Trees can also
#'   split on the difference between two correlated predictors, once both are on
#'   one scale.
#' * **Categories** are split one against the rest, or by their rate of
#'   positives (target encoding). A training row's rate is computed from other
#'   rows, so even thousands of categories do not leak its label. A category
#'   unseen in training gets the overall rate.
#' * **Derived features** are extra predictors that trees could not form
#'   themselves. They are the ratio of two numbers; a number or a ratio compared
#'   with its median in the row's category; the rate of positives in a pair or
#'   triple of categories; and how common a category or a pair is. A ridge by
#'   itself uses none.
#' * **The search for those features** covers the 16 most predictive numbers and
#'   the 12 factors with most levels. If a feature uses factors, one of them
#'   must have at least 20 levels. Its value for a training row is computed from
#'   other groups and earlier times. A feature is kept only if it explains
#'   clearly more than chance would. The rule then holds the combinations of
#'   categories that it saw, so guard it as you would the data.
#' * **Constraints** given as `monotone` hold in every tree and in the ridge, so
#'   they are exact. A tree makes no split that goes against one, and leaves
#'   that are still out of order are pooled, by isotonic regression. A derived
#'   feature keeps the constraints of its columns, or else is left out.
#' * **Large data** is subsampled at random, so the time taken depends mostly on
#'   the number of rare rows. At most 100,000 of those are used. The limit on
#'   common rows is 25 for each rare row, but never under 50,000 or over
#'   500,000. The risks are corrected for this.
#'
#' `tidy()` of a rule gives each `variable` and its `influence`: the mean
#' absolute size of its contribution to the log-odds (see [reasons()]), with the
#' classes weighted equally. It is estimated from a sample of the rows and the
#' trees, so it is only a rough guide; [variable_importance()] gives intervals.
#' For the ridge, `tidy()` gives each `term` and its `estimate`.
#'
#' @inheritSection learner_scorecard Monotone effects
#' @inheritParams learner_scorecard
#' @param folds A whole number from 1 to 20: the most folds into which the
#'   training rows are split. With 1 there are no held-out rows, so nothing is
#'   tuned or calibrated.
#' @inherit learner_logit return
#' @family learners
#' @references Wolpert, D. H. (1992). Stacked generalization. *Neural Networks*,
#'   5, 241-259.
#' @examples
#' rare <- generate_gaussians(1000, share = 0.05)
#' fit_balanced(y ~ ., rare, "blend")
#' fit_balanced(y ~ ., rare, learner_blend(monotone = c(x1 = 1)))
#' @export
learner_blend <- function(folds = 5, monotone = NULL) {
  new_spec(
    "learner",
    "blend",
    folds = check_count(folds, max = max_ensemble_folds),
    monotone = check_monotone(monotone)
  )
}

#' A penalised logit on normal scores
#'
#' @description
#' Ridge logistic regression (le Cessie and van Houwelingen, 1992), which
#' shrinks the coefficients towards 0. Use it where a plain logit overfits: with
#' few positives, many predictors or many categories.
#'
#' Each numeric predictor is first replaced by its normal score, which is the
#' quantile of the standard normal distribution at the value's rank. So skew and
#' outliers do no harm.
#'
#' `coef()` gives the change in the calibrated log-odds for one unit of a normal
#' score, not of the original variable. Every category has a coefficient, so
#' none is a reference. An ordered factor counts as a number.
#'
#' @inheritSection learner_blend How the ensembles work
#' @inheritSection learner_scorecard Monotone effects
#' @param penalty A positive number: the fit minimises the summed log loss plus
#'   `penalty / 2` times the sum of the squared, standardised coefficients.
#'   `NULL` chooses it on held-out rows.
#' @inheritParams learner_blend
#' @inherit learner_logit return
#' @family learners
#' @references le Cessie, S. and van Houwelingen, J. C. (1992). Ridge estimators
#'   in logistic regression. *Applied Statistics*, 41, 191-201.
#' @examples
#' rare <- generate_gaussians(1000, share = 0.05)
#' coef(fit_balanced(y ~ ., rare, "ridge"))
#' @export
learner_ridge <- function(penalty = NULL, folds = 5, monotone = NULL) {
  new_spec(
    "learner",
    "ridge",
    penalty = if (!is.null(penalty)) check_number(penalty, 1e-6, 1e12),
    folds = check_count(folds, max = max_ensemble_folds),
    monotone = check_monotone(monotone)
  )
}

#' A random forest for a rare class
#'
#' @description
#' Averages the log-odds of many trees. It finds curves and interactions without
#' tuning, and is one member of [learner_blend()].
#'
#' Each tree grows on its own sample of the rows. At each node it tries one
#' random split point in each of a few predictors, as in extremely randomised
#' trees (Geurts and others, 2006). The risk in each leaf is then estimated from
#' all the real rows that its fold trains on, not just from that sample.
#'
#' By default the samples are not balanced. With `sampler = "under"` the trees
#' grow on equal classes, as in a balanced random forest. With `"rose"` the
#' forest is a form of bagged ROSE.
#'
#' @inheritSection learner_blend How the ensembles work
#' @inheritSection learner_scorecard Monotone effects
#' @param trees A whole number: how many trees to grow in all. It is rounded up
#'   so that each fold has the same number.
#' @param leaves A whole number from 2 to 256: the most leaves in a tree.
#' @param columns A number above 0 and at most 1: the share of the predictors
#'   that are tried at each node. `NULL` means about a third, or a smaller share
#'   if there are very many.
#' @inheritParams learner_blend
#' @inherit learner_logit return
#' @family learners
#' @references Geurts, P., Ernst, D. and Wehenkel, L. (2006). Extremely
#'   randomized trees. *Machine Learning*, 63, 3-42.
#' @examples
#' rare <- generate_gaussians(1000, share = 0.05)
#' fit_balanced(y ~ ., rare, learner_forest(trees = 100), sampler = "under")
#' @export
learner_forest <- function(
  trees = 250,
  leaves = 256,
  columns = NULL,
  folds = 5,
  monotone = NULL
) {
  new_spec(
    "learner",
    "forest",
    trees = check_count(trees, max = max_ensemble_trees),
    leaves = check_count(leaves, min = 2, max = max_tree_leaves),
    columns = if (!is.null(columns)) check_number(columns, 1e-6, 1),
    folds = check_count(folds, max = max_ensemble_folds),
    monotone = check_monotone(monotone)
  )
}

#' Gradient boosting for a rare class
#'
#' @description
#' Adds up small trees, each fitted to the errors of those before it (Friedman,
#' 2001). It finds curves and interactions, and is one member of
#' [learner_blend()]. Use it alone for a smaller rule than the blend, as when
#' the rule is to run in a database.
#'
#' Each round fits one tree, to reduce the log loss. It uses most of the rare
#' rows, and only a few common rows for each. Common rows with a high risk so
#' far are the likeliest to be drawn, and weights correct for that. So it is
#' fast however many common rows there are.
#'
#' On 20,000 rows or more, if `rate` is at most 0.1, two rounds are run at
#' a time, from the same errors. That keeps more cores busy, and is as accurate.
#'
#' @inheritSection learner_blend How the ensembles work
#' @inheritSection learner_scorecard Monotone effects
#' @param rounds A whole number: how many trees each fold's model has. `NULL`
#'   chooses it on held-out rows, up to 1,000.
#' @param rate A number above 0 and at most 1: the learning rate, by which each
#'   tree is multiplied. A smaller rate needs more rounds.
#' @param leaves A whole number from 2 to 256: the most leaves in a tree. `NULL`
#'   chooses it from the number of rare rows.
#' @param exact A flag: whether each round uses every row of its sample and
#'   tries every split point, as in plain gradient boosting. That is slower, and
#'   seldom as accurate.
#' @inheritParams learner_forest
#' @inherit learner_logit return
#' @family learners
#' @references Friedman, J. H. (2001). Greedy function approximation: a gradient
#'   boosting machine. *Annals of Statistics*, 29, 1189-1232.
#' @examples
#' rare <- generate_gaussians(1000, share = 0.05)
#' fit_balanced(y ~ ., rare, "boost")
#' @export
learner_boost <- function(
  rounds = NULL,
  rate = 0.08,
  leaves = NULL,
  columns = NULL,
  exact = FALSE,
  folds = 5,
  monotone = NULL
) {
  new_spec(
    "learner",
    "boost",
    rounds = if (!is.null(rounds)) {
      check_count(rounds, max = max_ensemble_trees)
    },
    rate = check_number(rate, 1e-6, 1),
    leaves = if (!is.null(leaves)) {
      check_count(leaves, min = 2, max = max_tree_leaves)
    },
    columns = if (!is.null(columns)) check_number(columns, 1e-6, 1),
    exact = check_flag(exact),
    folds = check_count(folds, max = max_ensemble_folds),
    monotone = check_monotone(monotone)
  )
}
