#' @section Where to start:
#' `fit_balanced(y ~ ., data)` fits the most accurate rule, and [assess()]
#' estimates how well it and others do. [balance()] gives just the balanced
#' rows. `vignette("rosebud")` goes through all three. If your rows come in
#' groups, in time, with weights or as counts, read [rosebud-rows].
#'
#' @section The positive class:
#' It is `positive` if you give that. Otherwise it is `TRUE`, or 1 where the
#' labels are 0 and 1, or else the class that is rarer once any weights are
#' counted. On a tie it is the second level. Results print it. [measure()] and
#' the curves, when given bare labels, ask for `positive` unless one class is
#' under 40%. An AUC below one half is reported as it is, except by
#' [roc.curve()], which may have to infer the class: see [rose-scripts].
#'
#' @section The formula:
#' The formula picks the predictors, which may be numbers, dates, times,
#' durations, factors, text or logicals, with missing values. Rows with a
#' missing response are left out, with a message. [rosebud-input] says how
#' columns, terms and new rows are read.
#'
#' @section Random numbers, threads and clusters:
#' Each call draws one key from R's generator, so `set.seed()` decides its
#' result. That result is the same for any number of threads or workers. Another
#' processor or compiler may round differently, and so give a slightly different
#' one.
#'
#' By default rosebud uses as many threads as [parallelly::availableCores()]
#' allows, which respects the limits of containers, job schedulers and parallel
#' workers. `options(rosebud.threads = )` sets another number. Long work shows a
#' progress bar and stops on Ctrl-C.
#'
#' Under a parallel `future::plan()`, work that runs R code goes to the plan's
#' workers, each on one thread. That is an R learner, a term that learns from
#' the rows such as `poly()`, or a bandwidth function. All simulations go there
#' too.
#'
#' @section Limits:
#' Input past a limit is refused before any work starts.
#'
#' | What | At most |
#' |---|---|
#' | rows in a sample | 1,000,000,000 |
#' | `repeats`, `folds`, `replicates` | 100,000 |
#' | `bags` | 10,000 |
#' | `neighbors` | 1,000 |
#' | classes | 50 |
#' | segments of an assessment's `by` | 500 |
#' | the distance of an offset from its median | 50 |
#' | categories in a predictor of the blend or one of its members | 1,000,000 |
#' | categories in a predictor of any other learner | 10,000 |
#' | coefficients of a logit that has over 5,000 rows | 5,000 |
#' | numbers in the columns of one interaction | 250,000,000 |
#' | cells of a sparse matrix that a cleaning rule searches | 100,000,000 |
#'
#' The coefficients of a logit's longest factor do not count towards its limit.
#'
#' A learner also refuses an id: a text or factor predictor that has a value in
#' most rows, of which nine in ten are distinct. For ensembles, which can learn
#' from the few merchants or postcodes that recur, it is 99 in 100.
#'
#' @section Errors:
#' An error in the input has the class `rosebud_error`. A fault in rosebud
#' itself never has: please report one.
#'
#' @useDynLib rosebud, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom rlang %||% .data
"_PACKAGE"

.onLoad <- function(libname, pkgname) {
  fill_registry()
  register_frameworks()
}
