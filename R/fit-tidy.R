# The `coef()` and `tidy()` methods of a rule.

#' @export
coef.rosebud_rule <- function(object, ...) {
  if (!has_coefficients(check_rule(object)$learner)) {
    abort_input(c(
      "Only a rule fitted with {.fn learner_logit} or {.fn learner_ridge} has
       coefficients.",
      i = 'Pass {.code learner = "logit"} to {.fn fit_balanced}. For the default
           rule of rosebud 0.2.0, pass {.code sampler = "rose"} too.',
      i = "{.fn tidy} describes any rule, and {.fn reasons} explains its risks."
    ))
  }
  terms <- tidy(object)
  # Two terms can share a name, as level "b" of `a` does with a column `ab`.
  key <- vctrs::data_frame(
    term = terms$term,
    occurrence = stats::ave(terms$bag, terms$bag, terms$term, FUN = seq_along)
  )
  groups <- vctrs::vec_split(terms$estimate, key)
  means <- vapply(groups$val, mean, 0, na.rm = TRUE)
  rlang::set_names(replace(means, is.nan(means), NA), groups$key$term)
}

#' @rdname tidy.rosebud_result
#' @export
tidy.rosebud_rule <- function(
  x,
  conf.int = FALSE, # nolint: object_name_linter. These names follow broom.
  conf.level = 0.95, # nolint: object_name_linter.
  exponentiate = FALSE,
  ...
) {
  check_dots_empty(...)
  if (any(check_flag(conf.int), check_flag(exponentiate))) {
    terms <- build_inference_table(x, check_fraction(conf.level), exponentiate)
    return(if (conf.int) terms else terms[1:5])
  }
  x <- check_rule(x)
  if (is_scorecard(x$learner)) {
    return(build_bag_table(x, 1))
  }
  bags <- lapply(seq_along(x$models), function(bag) {
    vctrs::vec_cbind(bag = bag, build_bag_table(x, bag))
  })
  as_tibble(vctrs::vec_rbind(!!!bags))
}

build_bag_table <- function(rule, bag) {
  if (!is_builtin(rule$learner)) {
    fitted <- rule$models[[bag]]$fitted
    return(call_user(tidy(fitted), "`tidy()` of the learner's model"))
  }
  build_model_table(rule, describe_bag(rule, bag))
}

build_model_table <- function(rule, description) {
  if (description$is_card) {
    build_scorecard_table(rule)
  } else if (!is.null(description$estimate)) {
    calibration <- get_linear_calibration(rule, description)
    description$estimate <- calibration[["slope"]] * description$estimate
    description$estimate[[1]] <- calibration[["intercept"]] +
      description$estimate[[1]]
    tabulate_linear_terms(description, description$schema)
  } else if (length(description$members) > 0) {
    build_influence_table(rule, description)
  } else {
    build_node_table(
      description$trees[[1]],
      description$schema,
      description$inclusive
    )
  }
}

# Returns the `intercept` and `slope` that map `model` to the rule's log-odds.
# An ensemble's calibration and a recalibration are linear, so they can be
# applied to the reported values. Other models get the identity, and are
# reported as fitted.
get_linear_calibration <- function(rule, model) {
  calibration <- uncenter_calibrator(
    rule$calibrator,
    get_offset_center(rule$blueprint)
  )
  is_linear_update <- is_recalibrated(rule) && is.null(calibration$pseudocount)
  if (
    !(length(model$members) > 0 || is_linear_update) ||
      length(calibration$knots) != 2
  ) {
    return(c(intercept = 0, slope = 1))
  }
  slope <- diff(calibration$log_odds) / diff(calibration$knots)
  c(
    intercept = calibration$log_odds[[1]] - slope * calibration$knots[[1]],
    slope = slope
  )
}

build_influence_table <- function(rule, model) {
  dataset <- vctrs::data_frame(
    variable = names(model$schema),
    influence = get_linear_calibration(rule, model)[["slope"]] * model$influence
  )
  vctrs::vec_slice(dataset, order(-dataset$influence))
}
