#' Estimators of accuracy
#'
#' @description
#' An estimator tells [assess()] how to divide the data into training and test
#' rows. The default suits most data, so you need these functions only to change
#' the number of folds or repeats, or to use another design.
#'
#' Four estimators test on held-out rows, which neither the sampler nor the
#' learner has seen:
#'
#' * `estimator_cv()` is repeated stratified cross-validation. If a class has
#'   fewer rows or groups than `folds`, the folds are reduced to that number. It
#'   is the default of `assess()`, which uses one repeat if a learner is a
#'   scorecard or an ensemble, such as the blend.
#' * `estimator_holdout()` sets a random share of the rows aside for testing. It
#'   is quick, but imprecise when positives are few.
#' * `estimator_boot()` fits to stratified bootstrap samples, and tests on the
#'   rows that each leaves out. That alone is pessimistic, so it is combined
#'   with the accuracy on the training rows by the .632+ rule of Efron and
#'   Tibshirani (1997).
#' * `estimator_time()` is the default when `time` is given. It divides the rows
#'   into `windows + 1` periods of about equal size. Each period but the first
#'   is a test window, for a rule fitted to all the earlier rows. This is known
#'   as rolling-origin evaluation. Rows with the same time stay together, so few
#'   distinct times give fewer windows. A window with too few earlier rows of a
#'   class is left out, and the result says so. [rosebud-rows] says what happens
#'   with a `group`.
#'
#' Two test on the training rows. They give no interval, and are optimistic for
#' flexible learners or many predictors: see `vignette("estimating")`.
#'
#' * `estimator_resubstitution()` tests on the very sample that the model was
#'   fitted to, after any balancing. With `bags`, that is the first sample.
#' * `estimator_rose()` is Menardi and Torelli's estimator. It fits to the
#'   sampler's output and tests on the original rows. It does not choose the
#'   sampler, so give `sampler = "rose"` too.
#'
#' @details
#' No split puts rows of one `group` in both its training and its test rows.
#'
#' You can also give `assess()` resamples from the rsample package, as an rset
#' or a single split. Their grouping is respected in the further splits that
#' calibrate each rule. So is their order, if they always test on later rows. Of
#' a three-way split, the validation rows are tested. The "apparent" split of a
#' bootstrap is left out.
#'
#' @param folds A whole number: the folds in each repeat.
#' @param repeats A whole number: how many times to split or sample afresh.
#' @param test A number between 0 and 1: the share of the rows to set aside.
#' @param stratify A flag: whether to set aside that share of each class.
#' @param windows A whole number: how many periods to test on.
#' @param gap A number or a [difftime]: how long before each window the training
#'   rows end. Use it if outcomes take time to be known. A number is in the
#'   units of `time`: days for dates, and seconds for date-times.
#' @return An estimator: a list to pass as `estimator` to [assess()]. For the
#'   default settings you can pass a name instead, such as `"cv"` or
#'   `"holdout"`.
#' @references Efron, B. and Tibshirani, R. (1997). Improvements on
#'   cross-validation: the .632+ bootstrap method. *Journal of the American
#'   Statistical Association*, 92, 548-560.
#' @examples
#' # A tree looks better on its training rows than on held-out ones.
#' rare <- generate_gaussians(500, share = 0.05, noise = 10)
#' assess(y ~ ., rare, learner = "cart", estimator = list(
#'   estimator_resubstitution(), estimator_rose(), estimator_holdout(),
#'   estimator_cv(folds = 5), estimator_boot(repeats = 50)
#' ))
#' @export
estimator_cv <- function(folds = 10, repeats = 3) {
  estimator <- new_spec(
    "estimator",
    "cv",
    folds = check_count(folds, 2, limits$replicates),
    repeats = check_repeats(repeats)
  )
  check_count(folds * repeats, max = limits$replicates)
  estimator
}

#' @rdname estimator_cv
#' @export
estimator_holdout <- function(test = 0.25, stratify = TRUE, repeats = 1) {
  new_spec(
    "estimator",
    "holdout",
    test = check_fraction(test),
    stratify = check_flag(stratify),
    repeats = check_repeats(repeats)
  )
}

#' @rdname estimator_cv
#' @export
estimator_boot <- function(repeats = 100) {
  new_spec("estimator", "boot", repeats = check_repeats(repeats))
}

#' @rdname estimator_cv
#' @export
estimator_time <- function(windows = 5, gap = 0) {
  check_number(
    if (inherits(gap, "difftime")) as.double(gap) else gap,
    0,
    arg = "gap"
  )
  new_spec(
    "estimator",
    "time",
    windows = check_count(windows, max = limits$replicates),
    gap = gap
  )
}

#' @rdname estimator_cv
#' @export
estimator_resubstitution <- function() {
  new_spec("estimator", "resubstitution")
}

#' @rdname estimator_cv
#' @export
estimator_rose <- function(repeats = 1) {
  new_spec("estimator", "rose", repeats = check_repeats(repeats))
}

# An ensemble already averages over folds, so further repeats would multiply its
# run time for little reduction in variance.
choose_default_estimator <- function(learners, time) {
  is_ensemble <- function(learner) get_traits(learner)$samples_itself
  if (!is.null(read_name(time))) {
    estimator_time()
  } else if (any(vapply(get_leaf_learners(learners), is_ensemble, NA))) {
    estimator_cv(repeats = 1)
  } else {
    estimator_cv()
  }
}

check_repeats <- function(repeats) {
  check_count(repeats, max = limits$replicates)
}
