new_glm_learner <- function(type = "response") {
  learner(
    function(formula, data) suppressWarnings(glm(formula, binomial, data)),
    function(model, newdata) predict(model, newdata, type = type)
  )
}

new_rpart_learner <- function() {
  learner(
    function(formula, data) rpart::rpart(formula, data, xval = 0),
    function(model, newdata) predict(model, newdata)[, 2]
  )
}

new_ranger_learner <- function(trees = 50) {
  learner(
    function(formula, data) {
      ranger::ranger(
        formula,
        data,
        num.trees = trees,
        probability = TRUE,
        num.threads = 2
      )
    },
    function(model, newdata) {
      predict(model, newdata, num.threads = 2)$predictions[, 2]
    }
  )
}

# Records each fit's training and test data in the environment `recorded`, and
# scores rows by their first column. A fit scores its test rows before any
# reference rows.
new_spy_learner <- function(recorded) {
  learner(
    function(formula, data) recorded$train <- c(recorded$train, list(data)),
    function(model, newdata) {
      if (length(recorded$test) < length(recorded$train)) {
        recorded$test <- c(recorded$test, list(newdata))
      }
      as.numeric(newdata[[1]])
    }
  )
}

# Returns the training and test row ids of each fit, including inner fits.
record_split_rows <- function(data, estimator, ...) {
  recorded <- new.env()
  result <- assess(
    y ~ row,
    data,
    new_spy_learner(recorded),
    "over",
    estimator,
    "brier",
    ...
  )
  get_row_ids <- function(frames) lapply(frames, `[[`, "row")
  # With `time`, one fit of each rule has no test rows: it scores only the
  # reference rows, which are all of the majority class.
  has_test_rows <- mapply(
    function(train, test) {
      any(data$y[test]) || !all(train[!data$y[train]] %in% test)
    },
    get_row_ids(recorded$train),
    get_row_ids(recorded$test)
  )
  list(
    train = get_row_ids(recorded$train)[has_test_rows],
    test = get_row_ids(recorded$test)[has_test_rows],
    result = result
  )
}

find_train_test_overlap <- function(splits, values) {
  unlist(Map(
    function(a, b) intersect(values[a], values[b]),
    splits$train,
    splits$test
  ))
}
