#' Assess a fitted rule on new rows
#'
#' @description
#' Measures a rule on rows that it was not fitted to, such as next year's or
#' another hospital's. This is known as external validation. The default metrics
#' say how well the rule ranks the rows, whether its risks are right, and what
#' happens at its threshold. If you have no separate rows, use [assess()].
#'
#' To see whether a new rule beats the one in use, give both in a named list,
#' and pass the result to [compare_learners()].
#'
#' The 95% intervals treat the rule as fixed and the new rows as a sample, with
#' their groups and weights. They also allow for the share of positives being an
#' estimate, unless you give `prevalence`. [rosebud-intervals] has the methods.
#'
#' If an estimated tenth or more of `newdata` are the rule's training rows, in
#' any order, there is a warning, and the result is labelled as resubstitution
#' and has no intervals. The check uses hashes of up to 1,024 training rows. It
#' can miss a small subset of a large training set, and rows whose predictors
#' take so few values that new rows would equal them by chance.
#'
#' @inheritSection assess Segments
#' @param rule A rule from [fit_balanced()], or a named list of rules for the
#'   same outcome.
#' @param newdata A data frame or [lazy table][lazy-tables] with the rule's
#'   predictors and response.
#' @param metric A character vector of the metrics in [measure()].
#' @param ... Must be empty, so that the arguments below are named.
#' @inheritParams assess
#' @param group,weights Strings that name columns of `newdata`: see
#'   [rosebud-rows]. `NULL` means the column that the rule was fitted with, if
#'   `newdata` has it.
#' @param prevalence A number between 0 and 1: the positive share of the
#'   population that the new rows were drawn from, if theirs differs from it.
#' @return A data frame with the columns `metric`, `estimate`, `lower` and
#'   `upper`. A list of rules adds the column `learner`, with their names. `by`
#'   adds the segment's columns, and several classes add `class`.
#'   [plot()][plot.rosebud_result] draws it.
#'
#'   The result keeps each row's label and risk, so you can pass it to
#'   [curve_calibration()] and the other curves, [choose_threshold()] and
#'   [confusion()]. To share the table without those, share its `tidy()`.
#' @seealso [recalibrate()] if the risks have gone stale, and [drift()] if the
#'   outcomes are not known yet.
#' @examples
#' past <- generate_gaussians(1000, share = 0.05)
#' rule <- fit_balanced(y ~ ., past, "logit")
#' later <- generate_gaussians(2000, share = 0.1)
#' assess_rule(rule, later)
#'
#' later$region <- sample(c("north", "south"), 2000, replace = TRUE)
#' assess_rule(rule, later, c("auc", "recall"), capacity = 0.02, by = "region")
#'
#' rules <- list(old = fit_balanced(y ~ x1, past, "logit"), new = rule)
#' compare_learners(assess_rule(rules, later, c("auc", "brier")))
#' @export
assess_rule <- function(
  rule,
  newdata,
  metric = c(
    "auc",
    "pr_auc",
    "brier",
    "calibration_slope",
    "calibration_intercept",
    "recall",
    "specificity",
    "precision",
    "flagged"
  ),
  ...,
  by = NULL,
  threshold = NULL,
  capacity = NULL,
  group = NULL,
  weights = NULL,
  prevalence = NULL
) {
  check_dots_empty(...)
  rules <- check_rules(rule)
  metrics <- check_metrics(metric)
  decision <- new_decision(threshold, capacity)
  newdata <- read_newdata(newdata)
  # `newdata` is read with the first rule's blueprint and every rule's roles.
  roles <- unlist(lapply(unname(rules), function(rule) rule$blueprint$roles))
  blueprint <-
    update_blueprint(
      rules[[1]]$blueprint,
      roles = roles[!duplicated(names(roles))]
    )
  used_columns <- c(read_name(group), blueprint$roles)
  by <- check_by_column(by, newdata, "newdata", used_columns)
  predictor_names <- unlist(lapply(rules[-1], function(rule) {
    names(rule$blueprint$schema)
  }))
  responses <- get_computed_responses(rules, newdata)
  extra_columns <- unique(c(
    by,
    predictor_names,
    responses$columns,
    character()
  ))
  test_data <- read_test_rows(
    blueprint,
    newdata,
    group,
    weights,
    also = extra_columns
  )
  check_same_responses(responses$formulas, test_data$others)
  if (!is.null(prevalence)) {
    weights <- reweight_to_prevalence(
      test_data$dataset,
      check_fraction(prevalence)
    )
    test_data$dataset <- update_dataset(test_data$dataset, weights = weights)
  }
  segments <- if (!is.null(by)) {
    read_segments(
      test_data$others[[by]],
      by,
      by %in% roles[names(roles) == "time"]
    )
  }

  evaluations <- lapply(seq_along(rules), function(i) {
    dataset <- if (i == 1) {
      test_data$dataset
    } else {
      encode_new_rows(rules[[i]]$blueprint, test_data$others)
    }
    shared_fields <- list(
      learner = names(rules)[i],
      is_resubstitution = detect_resubstitution(
        rules[[i]],
        dataset,
        test_data$source_rows,
        names(rules)[i]
      ),
      known_prevalence = !is.null(prevalence),
      source_rows = test_data$source_rows
    )
    class_evaluations <- evaluate_rule(
      rules[[i]],
      dataset,
      test_data$dataset,
      blueprint$classes,
      decision
    )
    class_evaluations <- lapply(
      class_evaluations,
      replace,
      names(shared_fields),
      shared_fields
    )
    measure_segments(class_evaluations, segments, by, metrics, decision)
  })
  new_validation(
    do.call(c, evaluations),
    metrics,
    decision,
    classes = recount_classes(blueprint, test_data$dataset)$classes,
    decision_notes = describe_rule_decisions(rules, decision),
    data_rows = if (!is_lazy(newdata)) nrow(newdata)
  )
}

# Returns a list of rules, which is named if `rule` is a list.
check_rules <- function(rule) {
  if (!rlang::is_bare_list(rule)) {
    return(list(check_rule(rule, allow_multiclass = TRUE)))
  }
  rules <- lapply(
    check_named_list(rule, "rule"),
    check_rule,
    allow_multiclass = TRUE
  )
  outcomes <- vapply(rules, describe_outcome, "")
  mismatch_index <- match(TRUE, outcomes != outcomes[[1]])
  if (!is.na(mismatch_index)) {
    abort_input(c(
      "The rules must be for the same outcome.",
      i = "{.val {names(rules)[1]}} is for {outcomes[1]}.",
      i = "{.val {names(rules)[mismatch_index]}} is for
           {outcomes[mismatch_index]}."
    ))
  }
  rules
}

# Returns the response `formulas` of `rules` and the `columns` of `newdata` that
# they read, or NULL unless several rules compute their response.
get_computed_responses <- function(rules, newdata) {
  blueprints <- lapply(rules, `[[`, "blueprint")
  blueprints <- Filter(function(x) !is.null(x$response), blueprints)
  if (length(blueprints) < 2) {
    return(NULL)
  }
  column_names <- get_column_names(newdata, "newdata")
  list(
    formulas = lapply(blueprints, resolve_response_formula, column_names),
    columns = unlist(lapply(blueprints, get_response_columns, column_names))
  )
}

# Equal expressions can read different constants or functions, so this compares
# the values of the response `formulas` on `data`.
check_same_responses <- function(formulas, data) {
  values <- lapply(formulas, function(formula) {
    as.vector(eval_term(formula[[2]], data, environment(formula)))
  })
  for (name in names(values)[-1]) {
    if (any(values[[name]] != values[[1]], na.rm = TRUE)) {
      abort_input(c(
        "The rules must be for the same outcome.",
        i = "{.code {rlang::as_label(formulas[[1]][[2]])}} has different values
             in {.arg newdata} for {.val {names(values)[1]}} and {.val {name}}."
      ))
    }
  }
}

describe_outcome <- function(rule) {
  values <- rule$blueprint$classes$values
  # TRUE and 1 are the same label.
  labels <- as.character(if (is.logical(values)) as.integer(values) else values)
  labels <- if (is_multiclass(rule)) sort(labels) else labels[[2]]
  paste(
    describe_texts(labels, Inf),
    "in",
    get_response_name(rule$blueprint$formula)
  )
}

# Returns a list with the evaluation of the positive class, or of each class.
# `truth` has the labels of the rows of `dataset`, coded as in `classes`.
evaluate_rule <- function(rule, dataset, truth, classes, decision) {
  UseMethod("evaluate_rule")
}

#' @export
evaluate_rule.rosebud_rule <- function(
  rule,
  dataset,
  truth,
  classes,
  decision
) {
  risks <- predict_risks(rule, dataset)
  prevalence <- rule$blueprint$classes$priors[[2]]
  evaluation <- create_class_evaluation(risks, 1, prevalence, rule, truth)
  if (is.null(decision$capacity)) {
    is_flagged <- exceeds_threshold(risks, resolve_threshold(rule, decision))
    evaluation$predicted <- list(as.double(is_flagged))
  }
  list(evaluation)
}

#' @export
evaluate_rule.rosebud_multiclass <- function(
  rule,
  dataset,
  truth,
  classes,
  decision
) {
  class_indices <- match(as.character(classes$values), names(rule$rules))
  risks <- split_matrix_columns(predict_risks(rule, dataset))
  names(risks) <- names(rule$rules)
  label_classes(Map(
    create_class_evaluation,
    risks[class_indices],
    seq_along(class_indices) - 1,
    rule$blueprint$classes$priors[class_indices],
    MoreArgs = list(rule = rule, truth = truth)
  ))
}

# Returns the one-vs-rest evaluation of the class with the 0-based code `label`.
create_class_evaluation <- function(risks, label, prevalence, rule, truth) {
  new_evaluation(
    kind = "rule",
    truth = update_dataset(
      truth,
      labels = as.raw(truth$labels == as.raw(label))
    ),
    test_rows = list(seq_along(risks)),
    scores = list(risks),
    risks = list(risks),
    training_counts = sum(rule$blueprint$classes$counts),
    prevalences = prevalence
  )
}

# Returns one note if all `rules` have the same decision, and otherwise one for
# each: the prevalence, and a tree's attainable thresholds, depend on the rule.
describe_rule_decisions <- function(rules, decision) {
  format_note <- function(rule, name = NULL) {
    if (!is_multiclass(rule) && !is.null(decision$chosen)) {
      decision$threshold <- suppressWarnings(resolve_threshold(rule, decision))
    }
    describe_decision(decision, rule$blueprint$classes$priors, name)
  }
  notes <- unique(vapply(rules, format_note, ""))
  if (length(notes) == 1) {
    return(notes)
  }
  unlist(Map(format_note, rules, names(rules)), use.names = FALSE)
}

new_validation <- function(evaluations, metrics, decision, classes, ...) {
  new_result(
    tabulate_measurements(evaluations, metrics),
    c("rosebud_validation", "rosebud_assessment"),
    evaluations = evaluations,
    metrics = metrics,
    decision = decision,
    classes = classes,
    ...
  )
}
