test_that("an input error reports the user's call", {
  error <- expect_input_error(
    assess(y ~ x, make_small_data(), "logit", "smote"),
    "SMOTE"
  )
  expect_identical(error$call[[1]], quote(assess))
})

test_that("column names and class labels are never evaluated as code", {
  data <- seeded(generate_gaussians(200, 0.2))
  special_names_data <- data.frame(
    data$x1,
    data$x2,
    ifelse(data$y == "positive", "{stop()}", "`"),
    1
  )
  names(special_names_data) <- c(
    "{stop('ran')}",
    "stop('ran') `",
    "the y",
    "id"
  )
  expected <- seeded(assess(y ~ .^2, data, "logit", "rose"))$estimate
  result <- seeded(assess(
    `the y` ~ (. - id)^2,
    special_names_data,
    "logit",
    "rose"
  ))
  expect_equal(result$estimate, expected)
  expect_output(print(result), "{stop()}", fixed = TRUE)
  rule <- fit_balanced(`the y` ~ . - id, special_names_data, "cart")
  expect_output(print(rule), "{stop('ran')}", fixed = TRUE)
  expect_input_error(predict(rule, special_names_data[-1]), "[{]stop")
})

test_that("call_core() signals an internal error as rosebud_fault", {
  scored <- list(labels = as.raw(0:1), scores = c(0.2, 0.4))
  error <- expect_error(
    measure_sets(list(scored), "?"),
    class = "rosebud_fault"
  )
  expect_false(inherits(error, "rosebud_error"))
})

test_that("oversized jobs give R errors under a 3 GB memory limit", {
  skip_on_cran()
  skip_on_os(c("windows", "mac", "solaris"))
  skip_unless_installed()
  script <- tempfile()
  on.exit(unlink(script))
  writeLines(
    con = script,
    deparse(quote({
      library(rosebud)
      data <- generate_gaussians(100, 0.1, noise = 98)
      report <- function(code) {
        writeLines(tryCatch(format(nrow(code)), error = function(error) {
          paste(class(error)[[1]], gsub("\n", " ", conditionMessage(error)))
        }))
      }
      report(balance(y ~ ., data, sampler_rose(size = 1e12)))
      report(balance(y ~ ., data, sampler_over(1 - 1e-12)))
      report(assess(
        y ~ .,
        data,
        sampler = sampler_rose(size = 1e7),
        learner = "logit"
      ))
      report(balance(y ~ ., data, sampler_rose(size = 1e7)))
      report(balance(y ~ ., data))
      report(assess(
        y ~ .,
        data,
        estimator = estimator_cv(5, 1e9),
        learner = "logit",
        sampler = "rose"
      ))
      report(assess(
        y ~ .,
        data,
        bags = 1e9,
        learner = "logit",
        sampler = "rose"
      ))
      report(balance(y ~ ., data, sampler_smote(neighbors = 1e9)))
      many_levels <- data.frame(
        y = rep(0:1, c(39000, 1000)),
        lapply(c(a = 2, b = 9000, c = 9000, d = 20000), function(levels) {
          factor(sample(rep_len(seq_len(levels), 40000)))
        })
      )
      report(balance(b ~ a, many_levels))
      report(fit_balanced(y ~ d, many_levels, "logit", "rose"))
      report(fit_balanced(y ~ b + c, many_levels, "logit", "rose"))
      report(fit_balanced(y ~ b:c, many_levels, "logit", "rose"))
      if (requireNamespace("Matrix")) {
        sparse <- Matrix::sparseMatrix(1, 1, x = 1, dims = c(40000, 1e5))
        report(caret_sampling("enn")$func(sparse, factor(many_levels$y)))
      }
    }))
  )
  rscript <- file.path(R.home("bin"), "Rscript")
  command <- paste(
    "ulimit -v 3000000; R_TESTS=",
    shQuote(rscript),
    shQuote(script)
  )
  lines <- system(command, intern = TRUE, ignore.stderr = TRUE)
  expect_match(lines[[1]], "rosebud_error `size`")
  expect_match(lines[[2]], "`share` asks for more than the limit")
  expect_match(lines[[3]], "rosebud_error There is not enough memory")
  expect_match(lines[[4]], "cannot allocate")
  expect_identical(lines[[5]], "100")
  expect_gte(length(lines), 12)
  expect_match(
    lines[-(1:5)],
    "^rosebud_(error|refusal) .*(limit|at most|between 1 and)"
  )
})
