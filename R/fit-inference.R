#' Odds ratios and their intervals
#'
#' For a rule fitted with `learner = "logit"`, `vcov()`, `confint()` and
#' `tidy(conf.int = TRUE)` give standard errors, intervals and p-values. Add
#' `exponentiate = TRUE` to `tidy()` for odds ratios. `logLik()` lets
#' [stats::AIC()] and [stats::BIC()] compare models. `nobs()` counts the
#' training rows of any rule.
#'
#' For a plain logit the results match [stats::glm()] and the Wald intervals of
#' [stats::confint.default()]. The sections below say what differs with Firth's
#' method, weights, groups or a sampler. Other learners have no standard errors,
#' and nor has a logit after [recalibrate()].
#'
#' @section Firth's fit:
#' Wald intervals are poor where a category has few or no positives. So when
#' [learner_logit()] uses Firth's method, whether at your request or because of
#' separation, intervals and p-values come from the profile of the penalised
#' likelihood (Heinze and Schemper, 2002). The column `statistic` is then the
#' signed square root of the likelihood ratio statistic. The rule keeps about a
#' dozen points of each profile, and interpolates between them for any `level`.
#'
#' Each profile takes many fits. So on large data only the least well determined
#' coefficients get one, and a message says how many have a Wald interval
#' instead. With `firth = TRUE`, ten times as much computing is allowed for
#' profiles as by default.
#'
#' Firth's penalty amounts to adding a fraction of a positive and of a negative
#' case to each row. The standard errors count those added cases, as does the
#' usual formula that adds a half to each cell of a 2 by 2 table. `logLik()`
#' leaves the penalty out.
#'
#' @section Weights and groups:
#' With `weights` or `prevalence`, the standard errors are sandwich
#' (Huber-White) errors, and the intervals are Wald intervals, for Firth's fit
#' too. `logLik()` is then a weighted sum, so its AIC has no firm meaning.
#' Counts are different: a row with a count gives the same errors as that many
#' separate rows. See [rosebud-rows].
#'
#' With `group`, the standard errors allow for rows of one group being alike.
#' They come from the cluster jackknife, known as CR3, in the linearised form of
#' MacKinnon, Nielsen and Webb (2024). Each of the `G` groups is left out in
#' turn, and one Newton step estimates how the coefficients change. The squared
#' changes are summed and multiplied by `(G - 1) / G`.
#'
#' Intervals and p-values then use Student's t. A coefficient's degrees of
#' freedom, in the column `df`, are one less than its effective number of groups
#' (Carter, Schnepel and Steigerwald, 2017, taking no correlation within
#' groups). That number is `G` if all groups are equally informative about the
#' coefficient, and less if a few dominate.
#'
#' Only the 500 largest groups are left out in this way, and any others enter as
#' in the ordinary clustered sandwich. A coefficient that cannot be estimated
#' without one of the groups, such as that group's own effect, has `NA` for its
#' standard error.
#'
#' @section After a sampler:
#' A logit has no sampler unless you give one. Synthetic rows add no evidence,
#' and balancing moves the intercept. So after a sampler these functions
#' describe a second logit, fitted to the real rows, and a message says so.
#' [coef()] and plain `tidy()` still give the coefficients of the logit that
#' makes the predictions.
#'
#' @param object A rule from [fit_balanced()]. It has standard errors only if it
#'   has at most 500 coefficients, and fewer coefficients than rows.
#' @param parm A character or numeric vector: the terms to give. By default,
#'   all.
#' @param level A number between 0 and 1: the intervals' coverage.
#' @param ... Must be empty.
#' @return `vcov()` returns a matrix with a row and column for each term, and
#'   `confint()` one with a row for each. `logLik()` returns an object of class
#'   `logLik`, and `nobs()` a number.
#' @references Carter, A. V., Schnepel, K. T. and Steigerwald, D. G. (2017).
#'   Asymptotic behavior of a t-test robust to cluster heterogeneity. *Review of
#'   Economics and Statistics*, 99, 698-709.
#'
#'   Heinze, G. and Schemper, M. (2002). A solution to the problem of separation
#'   in logistic regression. *Statistics in Medicine*. \doi{10.1002/sim.1047}
#'
#'   MacKinnon, J. G., Nielsen, M. O. and Webb, M. D. (2024). Cluster-robust
#'   jackknife and bootstrap inference for logistic regression models. arXiv.
#' @seealso [tidy()][tidy.rosebud_result] for a table of coefficients to report,
#'   and [predict()][predict.rosebud_rule] for the interval of one row's risk.
#' @examples
#' rare <- generate_gaussians(1000, share = 0.05)
#' rule <- fit_balanced(y ~ ., rare, "logit")
#' confint(rule)
#' tidy(rule, conf.int = TRUE, exponentiate = TRUE)
#' AIC(rule)
#' @export
vcov.rosebud_rule <- function(object, ...) {
  check_dots_empty(...)
  get_coefficient_covariance(get_unsampled_logit(object))
}

#' @rdname vcov.rosebud_rule
#' @export
confint.rosebud_rule <- function(object, parm, level = 0.95, ...) {
  check_dots_empty(...)
  terms <- build_inference_table(object, check_fraction(level))
  tail_percentages <- format(
    50 * (1 + c(-1, 1) * level),
    trim = TRUE,
    digits = 3
  )
  bounds <- cbind(terms$conf.low, terms$conf.high)
  dimnames(bounds) <- list(terms$term, paste(tail_percentages, "%"))
  if (missing(parm)) {
    return(bounds)
  }
  valid_parm <- if (is.character(parm)) terms$term else seq_along(terms$term)
  if (!all(parm %in% valid_parm)) {
    abort_argument(parm, "parm", "names or indices of the rule's terms")
  }
  bounds[parm, , drop = FALSE]
}

#' @rdname vcov.rosebud_rule
#' @importFrom stats logLik
#' @export
logLik.rosebud_rule <- function(object, ...) {
  check_dots_empty(...)
  fit <- get_unsampled_logit(object, "a likelihood")
  if (is.null(fit$deviance)) {
    abort_input(
      "{.arg object} was saved without its log-likelihood. Refit the rule."
    )
  }
  structure(
    -fit$deviance / 2,
    df = sum(!is.na(fit$terms$estimate)),
    nobs = stats::nobs(object),
    class = "logLik"
  )
}

#' @rdname vcov.rosebud_rule
#' @importFrom stats nobs
#' @export
nobs.rosebud_rule <- function(object, ...) {
  sum(check_rule(object, allow_multiclass = TRUE)$blueprint$classes$counts)
}

# Returns the `get_model_fields()` of the logit fitted to the unsampled rows.
# `quantity` names what the caller needs, for error messages.
get_unsampled_logit <- function(rule, quantity = "standard errors") {
  rule <- check_rule(rule)
  if (!get_traits(rule$learner)$linear) {
    abort_input(c(
      "Only a rule fitted with {.fn learner_logit} has {quantity}.",
      i = 'Pass {.code learner = "logit"} to {.fn fit_balanced}.'
    ))
  }
  if (is_recalibrated(rule)) {
    abort_input(c(
      "A recalibrated logit was estimated from two data sets, and no longer has
       {quantity}.",
      i = "Use the rule as it was before {.fn recalibrate}."
    ))
  }
  if (get_traits(rule$sampler)$identity) {
    return(get_model_fields(rule))
  }
  if (is.null(rule$real_models)) {
    abort_no_standard_errors()
  }
  cli::cli_inform(
    c(
      "This describes a logit fitted to the real rows. The rule predicts with
       another, fitted after the {.val {rule$sampler$kind}} sampler.",
      i = 'With {.code sampler = "none"} the two models are identical.'
    ),
    class = "rosebud_other_model"
  )
  rule$models <- rule$real_models
  get_model_fields(rule)
}

abort_no_standard_errors <- function() {
  abort_input(c(
    "This rule stores no standard errors.",
    i = "They require at most 500 coefficients, and fewer coefficients than
         rows. A rule saved by rosebud 0.1.0 must be refitted."
  ))
}

get_coefficient_covariance <- function(fit) {
  term_names <- fit$terms$term
  if (length(fit$covariance) != length(term_names)^2) {
    abort_no_standard_errors()
  }
  covariance <- replace(fit$covariance, is.nan(fit$covariance), NA)
  matrix(
    covariance,
    length(term_names),
    dimnames = list(term_names, term_names)
  )
}

# Returns one value per term. Without groups it is `Inf`, for which Student's t
# is the normal distribution.
get_degrees_of_freedom <- function(fit) {
  if (length(fit$degrees) == 0) {
    return(rep(Inf, nrow(fit$terms)))
  }
  ifelse(fit$degrees > 0, fit$degrees, NA_real_)
}

build_inference_table <- function(rule, level, exponentiate = FALSE) {
  fit <- get_unsampled_logit(rule)
  estimate <- fit$terms$estimate
  standard_error <- sqrt(unname(diag(get_coefficient_covariance(fit))))
  df <- get_degrees_of_freedom(fit)
  statistic <- estimate / standard_error
  bounds <- estimate +
    outer(stats::qt((1 + level) / 2, df) * standard_error, c(-1, 1))
  for (term_index in get_profiled_terms(fit)) {
    profile <- interpolate_profile(fit, term_index)
    bounds[term_index, ] <- profile$value_at(stats::qnorm(
      (1 + c(-1, 1) * level) / 2
    ))
    if (length(profile$root_at_zero) == 1) {
      statistic[[term_index]] <- -profile$root_at_zero
    }
  }
  to_output_scale <- if (exponentiate) exp else identity
  as_tibble(c(
    list(
      term = fit$terms$term,
      estimate = to_output_scale(estimate),
      std.error = standard_error,
      statistic = statistic,
      p.value = 2 * stats::pt(-abs(statistic), df),
      conf.low = to_output_scale(bounds[, 1]),
      conf.high = to_output_scale(bounds[, 2])
    ),
    if (length(fit$degrees) > 0) list(df = df)
  ))
}

# Returns the indices of the terms that have a profile likelihood, and reports
# how many fall back to Wald intervals.
get_profiled_terms <- function(fit) {
  term_indices <- unique(fit$profile_terms)
  wald_count <- sum(!is.na(fit$terms$estimate)) - length(term_indices)
  if (!is.null(term_indices) && wald_count > 0) {
    cli::cli_inform(
      "{wald_count} of the intervals and p-values {?is/are} Wald's, and
       {length(term_indices)} from the profile likelihood.",
      class = "rosebud_wald"
    )
  }
  term_indices
}

# Returns `value_at`, the coefficient as a function of the signed root of the
# likelihood ratio statistic, and `root_at_zero`, that root at a coefficient of
# 0 (empty if the profile has no such point).
interpolate_profile <- function(fit, term_index) {
  indices <- which(fit$profile_terms == term_index)
  indices <- indices[order(fit$profile_roots[indices])]
  roots <- fit$profile_roots[indices]
  values <- fit$profile_values[indices]
  # Firth's profile can be nearly flat. Limiting each slope to three times the
  # adjacent secants keeps the spline monotone (the Fritsch-Carlson condition).
  max_slopes <- 3 * diff(values) / diff(roots)
  slopes <- pmin(
    1 / fit$profile_slopes[indices],
    c(max_slopes, Inf),
    c(Inf, max_slopes)
  )
  list(
    value_at = stats::splinefunH(roots, values, slopes),
    root_at_zero = roots[values == 0]
  )
}
