# Translates a rule to a program. Each step must match R/fit-predict.R.

# Returns the `program`, its input `columns`, and its values for the `risks`,
# the zero-based `class` and, for a binary rule, the `score`.
export_rule <- function(rule, threshold = NULL) {
  program <- new_program()
  columns <- emit_columns(program, rule)
  results <- if (is_multiclass(rule)) {
    check_no_threshold(rule, threshold)
    emit_multiclass_results(program, rule, columns)
  } else {
    emit_binary_results(program, rule, columns, threshold)
  }
  c(list(program = program, columns = columns), results)
}

emit_binary_results <- function(program, rule, columns, threshold) {
  log_odds <- emit_log_odds(program, rule, columns)
  risks <- lapply(log_odds, emit_operation, program = program, name = "plogis")
  # Must match exceeds_threshold().
  risk_threshold <- resolve_threshold(rule, new_decision(threshold)) *
    rounding_margin
  list(
    score = risks$score,
    risks = list(risks$calibrated),
    class = emit_operation(program, ">", risks$calibrated, risk_threshold)
  )
}

# Must match normalize_class_risks() and predict_class_indices().
emit_multiclass_results <- function(program, rule, columns) {
  priors <- unname(rule$blueprint$classes$priors)
  # Keeps the sum of the risks positive if every one of them is 0.
  prior_weight <- 1e-12
  emit_ratio <- function(x, y) emit_formula(program, call("/", x, y))
  emit_class_risk <- function(class_rule, prior) {
    log_odds <- emit_log_odds(program, class_rule, columns)$calibrated
    risk <- emit_operation(program, "plogis", log_odds)
    emit_sum(program, list(risk, prior_weight * prior))
  }
  raw_risks <- Map(emit_class_risk, rule$rules, priors)
  risks <- lapply(raw_risks, emit_ratio, emit_sum(program, unname(raw_risks)))
  lifts <- unname(Map(emit_ratio, risks, priors))
  # The class is the first whose lift is not exceeded by that of a later class.
  cases <- lapply(seq_len(length(lifts) - 1), function(index) {
    conditions <- lapply(lifts[-seq_len(index)], function(other_lift) {
      bquote(.(other_lift) <= .(lifts[[index]]) * .(rounding_margin))
    })
    call("~", Reduce(function(x, y) call("&", x, y), conditions), index - 1)
  })
  class_code <- bquote(
    case_when(..(cases), TRUE ~ .(length(lifts) - 1)),
    splice = TRUE
  )
  list(risks = risks, class = emit_formula(program, class_code))
}

# Returns the raw `score` and the `calibrated` log-odds, each with any offset.
emit_log_odds <- function(program, rule, columns) {
  bags <- lapply(seq_along(rule$models), emit_bag, program, rule, columns)
  score <- bags[[1]]
  if (length(bags) > 1) {
    risks <- lapply(bags, emit_operation, program = program, name = "plogis")
    mean_risk <- emit_formula(
      program,
      call("/", emit_sum(program, risks), length(bags))
    )
    score <- emit_operation(program, "qlogis", mean_risk)
  }
  log_odds <- list(
    score = score,
    calibrated = emit_calibration(program, rule$calibrator, score)
  )
  if (has_offset(rule$blueprint) && is_builtin(rule$learner)) {
    offset <- emit_offset(program, rule, columns)
    log_odds <- lapply(log_odds, function(value) {
      emit_operation(program, "+", value, offset)
    })
  }
  log_odds
}

emit_calibration <- function(program, calibration, score) {
  if (is.null(calibration)) {
    return(score)
  }
  pseudocount <- calibration$pseudocount
  if (!is.null(pseudocount)) {
    risk <- emit_operation(program, "plogis", score)
    score <- emit_formula(
      program,
      bquote(log((.(risk) + .(pseudocount)) / (1 - .(risk) + .(pseudocount))))
    )
  }
  knots <- calibration$knots
  slopes <- diff(calibration$log_odds) / diff(knots)
  pieces <- lapply(seq_along(slopes), function(i) {
    bquote(
      .(calibration$log_odds[[i]]) + .(slopes[[i]]) * (.(score) - .(knots[[i]]))
    )
  })
  code <- build_piecewise_code(score, knots[-c(1, length(knots))], pieces)
  emit_formula(program, guard_non_finite(score, code, c(-Inf, Inf)))
}

# Returns the log-odds from the model at `bag_index`.
emit_bag <- function(bag_index, program, rule, columns) {
  model <- rule$models[[bag_index]]
  if (!is_builtin(rule$learner)) {
    abort_export("its learner is written in R")
  }
  description <- describe_bag(rule, bag_index, trees = Inf)
  values <- emit_model_columns(program, rule, model, columns)
  for (feature in description$features) {
    values[[length(values) + 1]] <- emit_feature(program, feature, values)
  }
  is_risk <- description$link == "logit"
  trees <- if (is_risk) {
    lapply(description$trees, emit_tree, program, values)
  } else if (length(description$trees) > 0) {
    emit_forest(description$trees, program, values)
  }
  total <- emit_sum(
    program,
    c(list(description$intercept), values[description$terms], trees)
  )
  if (is_risk) {
    # Rounding can make a row's leaf weights sum to slightly more than 1.
    total <- emit_operation(program, "pmin", total, 1)
  }
  emit_operation(program, if (is_risk) "qlogis" else "soften", total)
}

emit_feature <- function(program, feature, values) {
  inputs <- values[feature$inputs]
  switch(
    feature$type,
    steps = emit_steps(program, inputs[[1]], feature),
    sum = emit_sum(program, inputs, feature$values),
    line = emit_linear_feature(program, inputs[[1]], feature)
  )
}

emit_linear_feature <- function(program, input, feature) {
  slope <- feature$values[[1]]
  center <- feature$values[[2]]
  # Below this magnitude, subtracting `center` from a double cannot overflow.
  max_safe_center <- 1e290
  build_code <- function(x) {
    if (abs(center) < max_safe_center) {
      return(bquote(.(slope) * (.(x) - .(center))))
    }
    # Halving both operands keeps their difference finite.
    bquote(.(2 * slope) * (.(x) / 2 - .(center / 2)))
  }
  limits <- eval(build_code(feature$edges))
  limits[is.na(limits)] <- feature$if_missing
  emit_formula(
    program,
    guard_non_finite(input, build_code(input), limits, feature$if_missing)
  )
}
