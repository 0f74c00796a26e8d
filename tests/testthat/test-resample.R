test_that("assess() divides no group in an outer or inner split", {
  data <- seeded(generate_grouped_data())
  data$t <- sample(360)
  for (estimator in list(
    estimator_cv(3, 2),
    "holdout",
    estimator_holdout(stratify = FALSE)
  )) {
    case <- describe_loop_case(estimator)
    recorded <- record_split_rows(data, estimator, group = "id")
    expect_gt(length(recorded$train), 5, label = case)
    expect_equal(
      length(find_train_test_overlap(recorded, data$id)),
      0,
      info = case
    )
  }
  expect_length(
    find_train_test_overlap(
      record_split_rows(data, estimator_time(2), group = "id", time = "t"),
      data$id
    ),
    0
  )
  # The .632+ rule's one apparent fit is the exception.
  recorded <- record_split_rows(data, estimator_boot(3), group = "id")
  is_held_out <- lengths(recorded$test) < nrow(data)
  expect_equal(sum(!is_held_out), 1)
  expect_length(
    find_train_test_overlap(lapply(recorded[1:2], `[`, is_held_out), data$id),
    0
  )
})

test_that("get_splits() balances the folds for groups of unequal size", {
  sizes <- seeded(c(rep(1, 60), sample(2:6, 40, TRUE)))
  dataset <- new_dataset(
    list(),
    sum(sizes),
    as.raw(rep(1:100 %% 4 == 0, sizes))
  )
  dataset$groups <- rep(0:99, sizes)
  test_indices <- lapply(
    get_splits(create_resamples(estimator_cv(5, 1), dataset, 1), dataset),
    `[[`,
    "test"
  )
  expect_identical(sort(unlist(test_indices)), seq_len(dataset$row_count))
  positives <- sapply(test_indices, function(indices) {
    sum(dataset$labels[indices] == 1)
  })
  expect_lte(diff(range(positives)), 6)
})

test_that("assess() with time trains only on rows before the test rows", {
  data <- seeded(generate_grouped_data(400, 100, 1))
  data$day <- as.Date("2020-01-01") + sample(60, 400, TRUE)
  recorded <- record_split_rows(data, NULL, time = "day")
  expect_identical(recorded$result$estimator, "time")
  compute_gaps <- function(recorded) {
    mapply(
      function(train, test) min(data$day[test]) - max(data$day[train]),
      recorded$train,
      recorded$test
    )
  }
  expect_gt(length(recorded$train), 5)
  expect_between(compute_gaps(recorded), 1, Inf)
  for (gap in list(7, as.difftime(1, units = "weeks"))) {
    case <- describe_loop_case(gap)
    expect_between(
      compute_gaps(record_split_rows(
        data,
        estimator_time(2, gap),
        time = "day"
      ))[1:2],
      8,
      9,
      info = case
    )
  }
  text_data <- transform(data, day = format(day))
  expect_identical(
    seeded(assess(
      y ~ x,
      text_data,
      time = "day",
      learner = "logit",
      sampler = "rose"
    ))$estimate,
    seeded(assess(
      y ~ x,
      data,
      time = "day",
      learner = "logit",
      sampler = "rose"
    ))$estimate
  )
  expect_output(
    print(assess(
      y ~ x,
      data,
      estimator = "holdout",
      time = "day",
      learner = "logit",
      sampler = "rose"
    )),
    "from the future"
  )
})

test_that("assess() skips and counts a time window that lacks a class", {
  data <- seeded(data.frame(
    x = rnorm(1200),
    t = 1:1200,
    y = rbinom(1200, 1, 0.1)
  ))
  data$y[c(1:200, 801:1000)] <- 0
  result <- suppressMessages(assess(
    y ~ x,
    data,
    time = "t",
    metric = c("auc", "brier"),
    learner = "logit",
    sampler = "rose"
  ))
  expect_false(anyNA(result$estimate))
  expect_output(print(result), "left out 1 of 5 splits")
  data$y[1:1150] <- 0
  expect_input_error(
    assess(y ~ x, data, time = "t", learner = "logit", sampler = "rose"),
    "No split"
  )
})

test_that("time splits keep a panel's event rate at any group duration", {
  set.seed(1)
  end <- rgeom(3000, 0.04) + 1
  id <- rep(1:3000, pmin(end, 12))
  month <- sequence(pmin(end, 12))
  dataset <- new_dataset(list(), length(id), as.raw(month == end[id]))
  dataset[c("groups", "times")] <- list(id - 1L, as.double(month))
  split_sets <- list(
    outer = core_make_time_splits(dataset, 3, 0, 1),
    inner = head(core_make_inner_splits(dataset, sampler_none(), 5, 1), -1)
  )
  compute_rate <- function(indices) mean(dataset$labels[indices] == 1)
  for (name in names(split_sets)) {
    splits <- split_sets[[name]]
    for (index in seq_along(splits)) {
      case <- describe_loop_case(name, index)
      split <- splits[[index]]
      expect_false(any(id[split$train] %in% id[split$test]), info = case)
      expect_lt(max(month[split$train]), min(month[split$test]), label = case)
      expect_near(
        compute_rate(split$train),
        compute_rate(month < min(month[split$test])),
        0.003,
        info = case
      )
    }
    test_indices <- unlist(lapply(splits, `[[`, "test"))
    expect_identical(
      sort(test_indices),
      which(month >= min(month[test_indices])),
      info = name
    )
  }
})

test_that("assess() makes fewer windows if there are few distinct times", {
  data <- seeded(generate_logistic_data(2000))
  data$year <- rep(2020:2022, c(1600, 200, 200))
  result <- assess(y ~ x, data, "cart", time = "year", metric = "recall")
  expect_between(result$estimate, 0.5, 0.95)
  data$year <- 2020
  expect_input_error(assess(y ~ x, data, time = "year"), "same `time`")
})

test_that("resamples reject an unknown field and a wrong type", {
  expect_unknown_field(new_resamples("cv", 5, unknown = 1))
  expect_wrong_type(new_resamples("cv", "5"), "count")
  resamples <- new_resamples("cv", 5)
  expect_unknown_field(update_resamples(resamples, unknown = 1))
  expect_wrong_type(update_resamples(resamples, stratify = NA), "stratify")
})
