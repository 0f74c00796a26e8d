expect_valid_rule <- function(rule, data) {
  risks <- as.matrix(quietly(predict(rule, data)))
  expect_between(risks, 0, 1)
  reloaded <- unserialize(serialize(rule, NULL))
  row_indices <- sample(nrow(data), 2)
  subset_risks <- as.matrix(quietly(predict(
    reloaded,
    data[row_indices, ]
  )))
  expect_near(subset_risks, risks[row_indices, ], 1e-12)
  expect_output(print(rule), "Positive class|Classes")
  expect_output(print(summary(rule)), "Accuracy")
}

# The interval of an AUC has a positive width, even at an estimate of 1.
expect_valid_auc <- function(result) {
  auc <- result[result$metric == "auc", ]
  expect_between(c(auc$estimate, auc$lower, auc$upper), 0, 1)
  expect_between(auc$upper - auc$lower, 1e-4, 0.99)
}

# `accepted` has a named row for each verb and a column for each frame, with NA
# where the verb was not called. Each verb must accept more than `min_fraction`
# of all the frames, so one that is never called fails too.
expect_acceptance_above <- function(accepted, min_fraction) {
  for (verb in rownames(accepted)) {
    expect_gt(
      sum(accepted[verb, ], na.rm = TRUE),
      min_fraction * ncol(accepted),
      label = paste("The number of frames that", verb, "accepted"),
      expected.label = paste(format_percent(min_fraction), "of", ncol(accepted))
    )
  }
}

# Calls `check(seed)` for each seed, and binds the results as columns. An error
# reports its seed.
map_seeds <- function(default_count, check) {
  sapply(seq_len(get_frame_count(default_count)), function(seed) {
    withCallingHandlers(check(seed), error = function(error) {
      message("Failed at seed ", seed, ".")
    })
  })
}

test_that("balance() keeps the column types and classes of random frames", {
  accepted <- map_seeds(12, function(seed) {
    data <- seeded(generate_random_frame(), seed)
    original_bytes <- serialize(data, NULL)
    samples <- lapply(list_all_samplers(), function(sampler) {
      catch_input_error(balance(y ~ ., data, sampler))
    })
    for (balanced in Filter(Negate(is.null), samples)) {
      expect_identical(
        balanced[0, ],
        data[0, ],
        ignore_attr = c("row.names", "balanced")
      )
      expect_setequal(balanced$y, c(FALSE, TRUE))
    }
    expect_identical(serialize(data, NULL), original_bytes)
    lengths(samples) > 0
  })
  expect_gt(min(rowMeans(accepted)), 0.8)
  expect_gt(mean(accepted), 0.95)
})

for (name in names(list_test_learners())) {
  test_that(paste(name, "has an AUC above 0.68 with any role columns"), {
    learner <- list_test_learners()[[name]]
    aucs <- map_seeds(5, function(trial) {
      set.seed(100 * match(name, names(list_test_learners())) + trial)
      args <- build_role_args(
        generate_random_frame(),
        role_sets[[1 + trial %% 5]]
      )
      args$learner <- learner
      args$sampler <- sample_choice(c("none", "over", "under", "both", "rose"))
      data <- args$data

      rule <- quietly(do.call(fit_balanced, args))
      expect_valid_rule(rule, data)
      threshold <- choose_threshold(rule, min_recall = runif(1))
      expect_length(
        quietly(predict(rule, data, "class", threshold)),
        nrow(data)
      )
      validation <- quietly(assess_rule(
        drop_row_sketch(rule),
        data,
        get_metric_names()
      ))
      expect_valid_auc(validation)

      args$estimator <- if (is.null(args$time)) {
        estimator_cv(3, 1)
      } else {
        estimator_time(windows = 2)
      }
      result <- quietly(do.call(assess, args))
      expect_valid_auc(result)
      c(validation$estimate[validation$metric == "auc"], result$estimate)
    })
    # The true AUC is 0.86.
    expect_gt(min(rowMeans(aucs)), 0.68)
  })
}

test_that("random calls are accepted, and so are their results by each verb", {
  estimators <- list("rose", "holdout", estimator_cv(3, 2), estimator_boot(3))
  result_verbs <- list(
    curve_roc = curve_roc,
    curve_pr = curve_pr,
    curve_cost = curve_cost,
    curve_gain = curve_gain,
    compare_learners = compare_learners,
    curve_benefit = curve_benefit,
    curve_calibration = curve_calibration,
    choose_threshold = choose_threshold,
    confusion = confusion
  )
  accepted <- map_seeds(25, function(seed) {
    data <- seeded(generate_random_frame(), seed)
    if (runif(1) < 0.15) {
      data$y <- ifelse(data$y, "c", sample(c("a", "b"), nrow(data), TRUE))
    }
    args <- build_role_args(data, sample_choice(role_sets))
    if (is.logical(data$y) && runif(1) < 0.15) {
      args$prevalence <- 10^runif(1, -6, -0.4)
    }
    args$sampler <- sample_choice(list_all_samplers())
    args$bags <- sample_choice(list(NULL, 1, 2))
    args$learner <- sample_choice(list_test_learners())
    rule <- catch_input_error(do.call(fit_balanced, args))
    accepted <- c(fit_balanced = !is.null(rule))
    accepted[c("reasons", "tidy", "assess", names(result_verbs))] <- NA
    if (!is.null(rule)) {
      expect_valid_rule(rule, data)
      accepted[["reasons"]] <- is_accepted(quietly(reasons(
        rule,
        data
      )))
      accepted[["tidy"]] <- is_accepted(tidy(rule, conf.int = TRUE))
    }

    args$learner <- sample(list_test_learners(), 2)
    args$estimator <- if (is.null(args$time)) {
      sample_choice(estimators)
    } else {
      estimator_time(windows = 2)
    }
    args$metric <- sample(get_metric_names(), 3)
    args$capacity <- if (runif(1) < 0.2) runif(1)
    result <- catch_input_error(do.call(assess, args))
    accepted[["assess"]] <- !is.null(result)
    if (!is.null(result)) {
      expect_output(print(result), "estimate")
      is_proportion <- !grepl(
        "^calibration|log_loss|mcc|oe_ratio|gini|kappa",
        result$metric
      )
      values <- unlist(result[is_proportion, c("estimate", "lower", "upper")])
      expect_true(all(values >= 0 & values <= 1 + 1e-12, na.rm = TRUE))
      for (name in names(result_verbs)) {
        accepted[[name]] <- is_accepted(result_verbs[[name]](result))
      }
    }
    accepted
  })
  expect_acceptance_above(accepted[c("fit_balanced", "assess"), ], 0.85)
  expect_acceptance_above(accepted[c("reasons", names(result_verbs)), ], 0.5)
  # Only a few of the learners have the intervals that `conf.int` requests.
  expect_acceptance_above(accepted["tidy", , drop = FALSE], 0.05)
})

test_that("each verb accepts most rules fitted to random frames", {
  accepted <- map_seeds(20, function(seed) {
    set.seed(seed)
    exercise_random_rule(length(rule_verbs))
  })
  expect_acceptance_above(accepted["fit_balanced", , drop = FALSE], 0.7)
  expect_acceptance_above(accepted, 0.5)
})

new_corruption <- function(column, pattern, corrupt) {
  list(column = column, pattern = pattern, corrupt = corrupt)
}

replace_first <- function(value) function(column) replace(column, 1, value)

corruptions <- list(
  new_corruption("y", "two classes", function(column) column | TRUE),
  new_corruption("y", '"y"', function(column) NULL),
  new_corruption("x", '"x".*class', as.list),
  new_corruption("x", '"x".*class', as.complex),
  new_corruption("x", '"x".*an id', function(column) {
    factor(paste0("row ", seq_along(column)))
  }),
  new_corruption("x", '"x".*n/a', replace_first("n/a")),
  new_corruption("group", '"group".*missing', replace_first(NA)),
  new_corruption("time", '"time".*missing', replace_first(NA)),
  new_corruption("time", '"time".*order', function(column) {
    format(column, "%d/%m/%y")
  }),
  new_corruption("weights", '"weights".*negative', replace_first(-1)),
  new_corruption("weights", '"weights".*infinite', replace_first(Inf)),
  new_corruption("weights", '"weights"', function(column) 0 * column)
)

for (index in seq_along(corruptions)) {
  corruption <- corruptions[[index]]
  name <- corruption$column
  test_that(paste("an invalid", name, "is rejected with", corruption$pattern), {
    map_seeds(2, function(seed) {
      set.seed(100 * index + seed)
      args <- build_role_args(
        generate_random_frame(),
        c("group", "time", "weights")
      )
      args$data[[name]] <- corruption$corrupt(args$data[[name]])
      args$learner <- sample_choice(list_test_learners())
      verb <- sample_choice(c(fit_balanced, assess))
      expect_input_error(quietly(do.call(verb, args)), corruption$pattern)
    })
  })
}

test_that("tiny frames give a valid rule or an input error, and no other", {
  accepted <- map_seeds(40, function(seed) {
    set.seed(seed)
    data <- generate_random_frame(sample(c(4, 8, 30), 1), sample(3, 1))
    args <- build_role_args(data, sample_choice(role_sets))
    args$learner <- sample_choice(list_test_learners())
    args$sampler <- sample_choice(c(
      list_all_samplers(),
      rep(list("none", "rose"), 8)
    ))
    is_assessed <- is_accepted(do.call(assess, args))
    rule <- catch_input_error(do.call(fit_balanced, args))
    if (!is.null(rule)) {
      expect_valid_rule(rule, data)
    }
    c(assess = is_assessed, fit_balanced = !is.null(rule))
  })
  # Most of these frames are too small, so the floor is low.
  expect_acceptance_above(accepted, 0.1)
  expect_setequal(accepted["fit_balanced", ], c(FALSE, TRUE))
})
