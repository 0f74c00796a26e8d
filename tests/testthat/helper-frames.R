# Small data frames with edge-case columns, for the property tests.

generate_random_column <- function(n) {
  column <- switch(
    sample(12, 1),
    rnorm(n),
    rnorm(n) * 10^sample(c(-320, -170, 160, 307), 1),
    sample(c(-Inf, 0, 1, Inf, .Machine$double.xmax * c(-1, 1)), n, TRUE),
    rpois(n, 1),
    sample(.Machine$integer.max * c(-1L, 1L), n, TRUE),
    rep(sample(5, 1), n),
    .Date(sample(30, n, TRUE)),
    .POSIXct(runif(n, 0, 1e9), "UTC"),
    runif(n) < runif(1),
    sample(c("a", "", "b c", "\u00e9"), n, TRUE),
    factor(sample(3, n, TRUE), 4:1),
    ordered(sample(4, n, TRUE))
  )
  replace(
    column,
    runif(n) < sample(c(0, 0, 0.2, 1), 1, prob = c(4, 4, 3, 1)),
    NA
  )
}

# Returns 1 to 3 edge-case columns, and an `x` that predicts `y`. By default
# each class has enough rows for any sampler and any split.
generate_random_frame <- function(
  n = sample(c(120, 250), 1),
  positives = round(n * sample(c(0.2, 0.3, 0.5, 0.6), 1))
) {
  sizes <- c(a = n, b = n, c = n)[seq_len(sample(3, 1))]
  data <- as.data.frame(lapply(sizes, generate_random_column))
  data$y <- sample(n) <= positives
  data$x <- rnorm(n, 1.5 * data$y)
  data[sample(n), ]
}

# Returns arguments for fit_balanced() or assess(), with a random column added
# to `data` for each of `roles`.
build_role_args <- function(data, roles) {
  n <- nrow(data)
  columns <- list(
    group = sample(n %/% sample(4, 1), n, TRUE),
    time = .Date(sample(sample(c(12, 1000), 1), n, TRUE)),
    weights = rexp(n) * 10^runif(1, -9, 9) * (runif(n) > 0.05)
  )
  data[roles] <- columns[roles]
  c(list(formula = y ~ ., data = data), as.list(rlang::set_names(roles)))
}

# Returns the value of `code`, or NULL if it raises an input error. Any other
# error, or a warning, fails the test.
catch_input_error <- function(code) {
  tryCatch(
    suppressMessages(code),
    rosebud_error = function(error) NULL,
    warning = function(warning) stop(conditionMessage(warning))
  )
}

# Whether `code` runs without an input error. Its value may be NULL.
is_accepted <- function(code) {
  !is.null(catch_input_error(list(code)))
}

get_frame_count <- function(default) {
  as.integer(Sys.getenv("ROSEBUD_FRAMES", default))
}
