#' Scripts written for the ROSE package
#'
#' @description
#' These functions take the arguments and return the fields of their namesakes
#' in the CRAN package ROSE, so that a script runs once its `library()` line is
#' changed. In new code use [balance()], [assess()] and [measure()].
#'
#' * `ROSE()` makes a balanced sample of synthetic rows. It adds noise on the
#'   rank scale, as [sampler_rose()] does by default.
#' * `ovun.sample()` balances by copying or dropping rows.
#' * `roc.curve()` draws the ROC curve, and gives the area under it (the AUC).
#' * `accuracy.meas()` gives precision, recall and F at a threshold.
#' * `ROSE.eval()` estimates the accuracy of a model fitted to ROSE samples.
#'
#' The numbers are not all the same as that package's.
#' `vignette("integrations")` lists those that differ, and why.
#'
#' @details
#' `ROSE()` and `ovun.sample()` return only the formula's variables, with the
#' rows of the majority class first. A factor response, unless it is ordered,
#' gets the majority as its first level and the minority as its second, so that
#' `glm()` and `predict()[, 2]` refer to the rare class. A message counts the
#' rows that `na.action` drops, and those with a missing prediction.
#'
#' @section The positive class:
#' `roc.curve()` and `accuracy.meas()` take the second level, or the larger
#' value, as the positive class.
#'
#' There is one exception. If the first level has under 40% of the rows, the
#' scores could be for either class: a model of the original data scores the
#' second level, but a model of a sample from `ROSE()` scores the rare one. The
#' functions then take the class that tends to have the higher scores, and say
#' which. In that case the AUC is never below 0.5, even for a model that is
#' worse than chance. Give `positive` to decide for yourself.
#'
#' @section Methods of assessment:
#' `method.assess` is one of these:
#'
#' * `"CV"`, the default, is repeated cross-validation, as in [estimator_cv()].
#' * `"holdout"` fits on one ROSE sample and scores the original rows. Despite
#'   its name it holds no rows out, so it can be optimistic.
#' * `"BOOT"` does the same `B` times, and returns every estimate.
#' * `"LKOCV"`, leave-K-out cross-validation, leaves out `K` rows at a time, and
#'   measures all their predictions together.
#'
#' @param formula A formula, or a string that holds one.
#' @param data A data frame, list, matrix or environment. Other variables are
#'   found in the formula's environment.
#' @param N A number, which is rounded: how many rows to return.
#' @param p A number between 0 and 1: the minority's share of the output. For
#'   `"over"` and `"under"`, give this or `N`.
#' @param hmult.majo,hmult.mino Numbers that multiply the bandwidth, or amount
#'   of noise, in the majority and the minority class.
#' @param subset A numeric or logical vector of the rows to use. It may name
#'   columns of `data`.
#' @param na.action A function, or its name, that treats incomplete rows.
#' @param seed A whole number: the seed for this call alone.
#' @param method A string: `"both"`, `"under"` or `"over"`.
#' @param response A vector of labels with two classes.
#' @param predicted A vector of scores, or of labels of `response`.
#' @param plotit,add.roc Flags: whether to draw the curve, and whether to add it
#'   to the current plot.
#' @param n.thresholds A whole number: the most thresholds at which to compute
#'   points of the curve. The AUC is exact whatever it is.
#' @param ... Named graphical parameters.
#' @param positive One label of `response`: the positive class. `NULL` chooses
#'   it as described below.
#' @param threshold A number. Scores above it are predicted positive.
#' @param learner A function. One with a `newdata` argument is called with
#'   `data` and `newdata`, and returns predictions. Any other is called with
#'   `formula` and `data`, and returns a model for `predict()`. A text or factor
#'   response reaches it with the positive class as its second level, and a
#'   numeric one with the positive class as its larger value.
#' @param acc.measure A string: `"auc"`, `"precision"`, `"recall"` or `"F"`.
#' @param extr.pred A function that turns the result of `predict()` into a
#'   vector, such as `function(p) p[, 2]`.
#' @param method.assess A string: one of the methods below.
#' @param K,B Whole numbers: how many rows `"LKOCV"` leaves out at a time, and
#'   how many samples `"BOOT"` draws.
#' @param control.rose,control.learner,control.predict,control.accuracy Lists of
#'   further arguments for `ROSE()`, the learner, `predict()`, and `roc.curve()`
#'   or `accuracy.meas()`. A `seed` in `control.rose` seeds the whole call.
#' @param trace A flag: whether to print progress.
#' @return A list with the `Call`, and these fields:
#'
#' * `ROSE()`, `ovun.sample()`: the `method`, and the balanced `data`.
#' * `roc.curve()`: `auc`, and the curve's `false.positive.rate`,
#'   `true.positive.rate` and `thresholds`.
#' * `accuracy.meas()`: `threshold`, `precision`, `recall`, and `F`, which is
#'   the harmonic mean of precision and recall.
#' * `ROSE.eval()`: the `method`, the `measure`, and its estimate `acc`.
#'
#' `summary()` replaces the two rates, and `acc` if it has several values, by
#' their summary statistics. For a sample, it adds a `Summary` of the data.
#' @examples
#' rare <- generate_gaussians(500, share = 0.04)
#' table(ovun.sample(y ~ ., rare, method = "over")$data$y)
#' fit <- glm(y ~ ., binomial, ROSE(y ~ ., rare, seed = 1)$data)
#'
#' test <- generate_gaussians(500, share = 0.04)
#' roc.curve(test$y, predict(fit, test))
#' accuracy.meas(test$y, predict(fit, test, type = "response"))
#' ROSE.eval(y ~ ., rare, glm, control.learner = list(family = binomial))
#' @name rose-scripts
NULL

new_script_result <- function(class, ...) {
  structure(
    list(...),
    format_version = format_version,
    class = c(paste0("rosebud_script_", class), "rosebud_script")
  )
}

#' @export
print.rosebud_script <- function(x, ...) {
  cat("Call:", deparse(x$Call, nlines = 6), "", sep = "\n")
  print_script_fields(x)
  invisible(x)
}

#' @export
summary.rosebud_script <- function(object, ...) {
  if (inherits(object, "rosebud_script_summary")) {
    return(object)
  }
  vector_fields <- c("false.positive.rate", "true.positive.rate", "acc")
  is_summarized <- names(object) %in% vector_fields & lengths(object) > 1
  object[is_summarized] <- lapply(object[is_summarized], summary)
  object$Summary <- if (!is.null(object$data)) summary(object$data)
  class(object) <- c("rosebud_script_summary", class(object))
  object
}

print_script_fields <- function(x) {
  is_summary <- inherits(x, "rosebud_script_summary")
  if (inherits(x, "rosebud_script_sample")) {
    cat("Data balanced by ", x$method, ":\n", sep = "")
    print(x$Summary %||% x$data)
  } else if (inherits(x, "rosebud_script_roc")) {
    cat(sprintf("Area under the curve (AUC): %.3f\n", x$auc))
    if (is_summary) {
      print(do.call(rbind, x[c("false.positive.rate", "true.positive.rate")]))
    }
  } else if (inherits(x, "rosebud_script_accuracy")) {
    cat("Scores above", format(x$threshold), "are called positive.\n")
    fields <- c("precision", "recall", "F")
    cat(sprintf("%s: %.3f\n", fields, unlist(x[fields])), sep = "")
  } else {
    print_script_estimate(x, is_summary)
  }
}

print_script_estimate <- function(x, is_summary) {
  method_titles <- c(
    CV = "Cross-validation",
    holdout = "Holdout",
    LKOCV = "Leave K out cross-validation",
    BOOT = "Bootstrap"
  )
  if (is_summary && length(x$acc) > 1) {
    cat("Summary of the bootstrap distribution of ", x$measure, ":\n", sep = "")
    print(x$acc)
  } else {
    title <- paste0(method_titles[[x$method]], " estimate of ", x$measure, ":")
    cat(title, sprintf("%.3f", x$acc), fill = TRUE)
  }
  if (x$method %in% c("holdout", "BOOT")) {
    cat("This reuses the training rows, so can flatter.\n")
  }
}

# As check_choice(), but accepts a unique prefix, as the ROSE package does.
match_choice <- function(x, choices, arg = rlang::caller_arg(x)) {
  index <- if (rlang::is_string(x)) pmatch(x, choices) else NA
  if (is.na(index)) check_choice(x, choices, arg) else choices[[index]]
}

with_optional_seed <- function(seed, code) {
  if (is.null(seed)) code else with_seed(check_seed(seed), code)
}
