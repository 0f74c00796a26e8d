# Random calls, for the property tests and for tools/random-frames.R.

list_test_learners <- function() {
  learners <- as.list(rlang::set_names(get_spec_kinds("learner")))
  learners$forest <- learner_forest(20)
  learners$boost <- learner_boost(20)
  learners$select <- learner_select(c("logit", "cart"))
  learners$hellinger <- learner_cart("hellinger")
  learners$custom <- learner(
    function(formula, data) diff(tapply(data$x, data$y, mean))[[1]],
    function(model, newdata) model * newdata$x
  )
  learners
}

role_sets <- list(
  character(),
  "group",
  "time",
  "weights",
  c("group", "time", "weights")
)

sample_choice <- function(choices) {
  choices[[sample(length(choices), 1)]]
}

quietly <- function(code) {
  classes <- c("rosebud_unseen", "rosebud_resubstitution")
  suppressMessages(suppressWarnings(code, classes = classes))
}

# Each function calls one verb, and stops if the result is invalid.
rule_verbs <- list(
  predict = function(rule, data) {
    risks <- as.matrix(predict(rule, data))
    stopifnot(risks >= 0, risks <= 1)
  },
  print = function(rule, data) {
    capture.output(print(rule), print(summary(rule)), glance(rule))
  },
  reasons = function(rule, data) {
    stopifnot(is.finite(reasons(rule, data[1:2, ])$contribution))
  },
  shortlist = function(rule, data) {
    stopifnot(nrow(shortlist(rule, data, 3)) == 3)
  },
  drift = function(rule, data) capture.output(print(drift(rule, data))),
  recalibrate = function(rule, data) {
    risks <- predict(recalibrate(rule, data), data)
    stopifnot(risks >= 0, risks <= 1)
  },
  assess_rule = function(rule, data) {
    halves <- cbind(data, half = seq_len(nrow(data)) %% 2)
    capture.output(print(assess_rule(rule, halves, by = "half")))
  },
  importance = function(rule, data) {
    variable_importance(rule, data, repeats = 1)
  },
  effect = function(rule, data) partial_effect(rule, data, "a"),
  as_c = function(rule, data) as_c(rule)
)

# Fits a random learner to a random frame, and passes the rule to `verb_count`
# random verbs. Returns a logical vector that says whether `fit_balanced` and
# each of `rule_verbs` accepted its input, with NA for a verb that was not
# called. Any error other than an input error propagates.
exercise_random_rule <- function(verb_count) {
  data <- generate_random_frame()
  if (runif(1) < 0.1) {
    data$y <- ifelse(data$y, "c", sample(c("a", "b"), nrow(data), TRUE))
  }
  args <- build_role_args(data, sample_choice(role_sets))
  if (runif(1) < 0.15) {
    args$data$exposure <- rexp(nrow(data))
    args$formula <- y ~ a + x + offset(log(exposure))
  }
  monotone_learners <- list(
    learner_boost(20, monotone = c(x = 1)),
    learner_scorecard(monotone = c(x = -1))
  )
  args$learner <- sample_choice(c(list_test_learners(), monotone_learners))
  args$sampler <- if (runif(1) < 0.4) sample_choice(list_all_samplers())
  rule <- catch_input_error(do.call(fit_balanced, args))
  accepted <- c(fit_balanced = !is.null(rule))
  accepted[names(rule_verbs)] <- NA
  if (is.null(rule)) {
    return(accepted)
  }
  for (name in sample(names(rule_verbs), verb_count)) {
    accepted[[name]] <- is_accepted(quietly(rule_verbs[[name]](
      rule,
      args$data
    )))
  }
  accepted
}
