test_that("assess() applies an rset's groups and order to the inner splits", {
  skip_if_not_installed("rsample")
  data <- seeded(generate_grouped_data())
  recorded <- record_split_rows(data, rsample::group_vfold_cv(data, id, v = 3))
  expect_length(find_train_test_overlap(recorded, data$id), 0)
  expect_input_error(
    record_split_rows(data, rsample::vfold_cv(data, 3), group = "id"),
    "both the training and test rows"
  )

  recorded <- record_split_rows(data, rsample::initial_time_split(data))
  expect_gt(length(recorded$train), 2)
  expect_true(all(mapply(
    function(train, test) max(train) < min(test),
    recorded$train,
    recorded$test
  )))
})

test_that("assess() accepts an rsplit, but no apparent or permutation split", {
  skip_if_not_installed("rsample")
  data <- seeded(generate_grouped_data())
  split <- rsample::initial_split(data)
  expect_setequal(
    record_split_rows(data, split)$test[[1]],
    rsample::testing(split)$row
  )
  expect_message(
    recorded <- record_split_rows(
      data,
      rsample::bootstraps(data, 2, apparent = TRUE)
    ),
    "apparent"
  )
  expect_length(find_train_test_overlap(recorded, data$row), 0)
  expect_input_error(
    record_split_rows(data, rsample::apparent(data)),
    "apparent"
  )
  expect_input_error(
    record_split_rows(data, rsample::permutations(data, y, 2)),
    "rows to test|splits"
  )
})

for (split_class in c("initial_validation_split", "validation_set")) {
  test_that(paste("assess() tests on the validation rows of", split_class), {
    skip_if_not_installed("rsample", "1.2.0")
    data <- seeded(generate_grouped_data())
    split <- rsample::initial_validation_split(data)
    estimator <- switch(
      split_class,
      initial_validation_split = split,
      validation_set = rsample::validation_set(split)
    )
    recorded <- record_split_rows(data, estimator)
    expect_setequal(recorded$test[[1]], rsample::validation(split)$row)
    expect_setequal(recorded$train[[1]], rsample::training(split)$row)
  })
}

# Row 2 has a missing response.
make_site_data <- function() {
  data <- data.frame(
    row = 1:120,
    site = rep(1:6, each = 20),
    y = rep(c(0, 0, 0, 1), 30)
  )
  data$y[[2]] <- NA
  data
}

rset_factories <- list(
  group_vfold_cv = function(data) {
    seeded(rsample::group_vfold_cv(data, site, v = 3))
  },
  sliding_window = function(data) {
    rsample::sliding_window(data, lookback = 59, assess_stop = 20, step = 20)
  },
  bootstraps = function(data) rsample::bootstraps(data, 3)
)

for (rset_name in names(rset_factories)) {
  test_that(paste("assess() trains and tests on the splits of", rset_name), {
    skip_if_not_installed("rsample")
    data <- make_site_data()
    rset <- rset_factories[[rset_name]](data)
    recorded <- new.env()
    expect_message(
      assess(y ~ row, data, new_spy_learner(recorded), "over", rset),
      "1 row"
    )
    get_expected_rows <- function(accessor) {
      lapply(rset$splits, function(split) setdiff(sort(accessor(split)$row), 2))
    }
    get_actual_rows <- function(frames) {
      lapply(frames, function(frame) sort(unique(frame$row)))
    }
    train_rows <- get_actual_rows(recorded$train)
    test_rows <- get_actual_rows(recorded$test)
    analysis_rows <- get_expected_rows(rsample::analysis)
    expect_equal(train_rows[1:3], analysis_rows)
    expect_equal(test_rows[1:3], get_expected_rows(rsample::assessment))

    # The remaining fits calibrate a split, within its training rows.
    is_nested <- function(rows) {
      any(vapply(analysis_rows, function(outer) all(rows %in% outer), NA))
    }
    inner_rows <- Map(c, train_rows, test_rows)[-(1:3)]
    expect_gt(length(inner_rows), 0)
    expect_true(all(vapply(inner_rows, is_nested, NA)))
  })
}

test_that("assess() accepts an rset only for the data it was created from", {
  skip_if_not_installed("rsample")
  data <- make_site_data()[-2, ]
  folds <- rsample::vfold_cv(data, 3)
  result <- assess(
    y ~ row,
    data,
    list("logit", new_glm_learner()),
    estimator = list(folds = folds),
    sampler = "rose"
  )
  expect_equal(result$estimate[[1]], result$estimate[[2]])
  expect_input_error(
    assess(y ~ row, data[119:1, ], estimator = folds),
    "must be created from `data`"
  )
  expect_input_error(
    assess(y ~ row, data[-1, ], estimator = folds),
    "must be created from `data`"
  )
  expect_input_error(
    assess(y ~ row, data, estimator = rsample::apparent(data)),
    "only an apparent split"
  )
})

test_that("remove_split_overlap() rejects a row in both train and test", {
  expect_input_error(remove_split_overlap(1:3, 3:4, list(), NULL), "1 row")
})
