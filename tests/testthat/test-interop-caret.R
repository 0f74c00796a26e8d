for (index in seq_along(list_all_samplers())) {
  sampler <- list_all_samplers()[[index]]
  case <- describe_sampler_case(index)
  test_that(paste("caret_sampling() keeps dummies binary:", case), {
    data <- seeded(transform(
      generate_gaussians(200, 0.1),
      g = sample(c("a", "b", "c"), 200, TRUE)
    ))
    x <- model.matrix(y ~ ., data)[, -1]
    actual <- caret_sampling(sampler)$func(x, data$y)
    expect_identical(colnames(actual$x), colnames(x))
    expect_setequal(actual$x[, c("gb", "gc")], 0:1)
    expect_lte(max(rowSums(actual$x[, c("gb", "gc")])), 1)
    expect_length(actual$y, nrow(actual$x))
  })
}

test_that("caret_sampling() keeps the column types of a data frame", {
  data <- seeded(generate_gaussians(200, 0.1))
  data$g <- sample(c("a", "b", "c"), 200, TRUE)
  frame <- data[c("x1", "g")]
  expect_identical(caret_sampling()$func(frame, data$y)$x[0, ], frame[0, ])
})

test_that("caret::train() with a rare first level is not inverted", {
  withr::local_envvar(TZ = "UTC")
  skip_if_not_installed("caret")
  data <- seeded(transform(
    generate_gaussians(400, 0.1),
    g = sample(c("a", "b"), 400, TRUE)
  ))
  data$y <- relevel(data$y, "positive")
  control <- caret::trainControl(
    "cv",
    3,
    sampling = caret_sampling(),
    classProbs = TRUE,
    summaryFunction = caret::twoClassSummary
  )
  model <- suppressMessages(caret::train(
    y ~ .,
    data,
    method = "glm",
    metric = "ROC",
    trControl = control
  ))
  expect_gt(model$results$ROC, 0.8)
  expect_gt(model$results$Sens, 0.6)
  expect_equal(mean(model$finalModel$y), 0.5)
  expect_gt(measure(data$y, predict(model, data, "prob")$positive), 0.8)
})

test_that("caret_sampling() balances a matrix with four classes", {
  data <- seeded(generate_four_classes())
  actual <- caret_sampling("smote")$func(as.matrix(data[1:2]), data$y)
  expect_equal(
    c(table(actual$y)),
    c(dog = 200, cat = 200, bee = 200, ant = 200)
  )
})

make_zero_inflated_matrix <- function(data) pmax(as.matrix(data[1:2]), 1) - 1

sparse_samplers <- list(
  under = "under",
  tomek = "tomek",
  chain = sampler_chain("oss", "both")
)
for (name in names(sparse_samplers)) {
  test_that(paste("caret_sampling() keeps a matrix sparse:", name), {
    skip_if_not_installed("Matrix")
    sampler <- sparse_samplers[[name]]
    data <- seeded(generate_four_classes())
    dense <- make_zero_inflated_matrix(data)
    sparse <- Matrix::Matrix(dense, sparse = TRUE)
    actual <- seeded(caret_sampling(sampler)$func(sparse, data$y))
    expect_s4_class(actual$x, "dgCMatrix")
    expected <- seeded(caret_sampling(sampler)$func(dense, data$y))
    expect_identical(list(x = as.matrix(actual$x), y = actual$y), expected)
  })
}

test_that("caret_sampling() rejects sparse input that would become dense", {
  skip_if_not_installed("Matrix")
  data <- seeded(generate_four_classes())
  sparse <- Matrix::Matrix(make_zero_inflated_matrix(data), sparse = TRUE)
  expect_input_error(caret_sampling()$func(sparse, data$y), "sparse")
  huge <- Matrix::sparseMatrix(1:350, 1:350, x = 1, dims = c(350, 1e6))
  expect_equal(dim(caret_sampling("over")$func(huge, data$y)$x), c(800, 1e6))
  expect_input_error(caret_sampling("enn")$func(huge, data$y), "dense copy")
})
