test_that("explanations reject invalid input, naming the argument or column", {
  data <- generate_risk_data(300)
  rule <- fit_balanced(y ~ ., data, "logit", "rose")
  expect_importance_error <- function(pattern, ...) {
    expect_input_error(variable_importance(rule, ...), pattern)
  }
  expect_importance_error("`newdata`")
  expect_importance_error('response, "y"', data[1:4])
  expect_importance_error('lacks the column "x"', data[-1])
  expect_importance_error('no row of "bad"', data[data$y == "ok", ])
  expect_importance_error('"maybe"', transform(data, y = "maybe"))
  expect_importance_error("no rows", data[0, ])
  expect_importance_error("`metric`", data, "recall")
  expect_importance_error('`newdata` lacks the column "w"', data, weights = "w")
  expect_importance_error("negative", data, weights = "x")
  expect_input_error(variable_importance(data, data), "rule")
  expect_input_error(partial_effect(rule, data, "age"), '"x".*not "age"')
  expect_input_error(partial_effect(rule, data), "`variable`")
  expect_input_error(
    partial_effect(rule, data, "x", "high"),
    '`values`.*"high"'
  )
  expect_warning(partial_effect(rule, data, "g", "d"), "`values`")
  data$g[[1]] <- "new"
  rule <- drop_row_sketch(rule)
  expect_length(capture_warnings(variable_importance(rule, data)), 1)
})

for (variable in c("all variables", "count", "day", "wait", "flag", "grade")) {
  test_that(paste("an explanation prints, tidies and plots:", variable), {
    skip_if_not_installed("ggplot2")
    grDevices::pdf(NULL)
    on.exit(grDevices::dev.off())
    data <- seeded(generate_mixed_data(600, 160))[-1]
    is_training <- seq_len(nrow(data)) %% 2 == 0
    rule <- fit_balanced(y ~ ., data[is_training, ], "logit", "none")
    result <- if (variable == "all variables") {
      variable_importance(rule, data[!is_training, ])
    } else {
      partial_effect(rule, data, variable)
    }
    expect_output(print(result), "95% interval")
    expect_s3_class(tidy(result), "tbl_df")
    expect_silent(plot(result))
    if (variable == "day") {
      expect_output(print(result), "2020-0")
    }
  })
}

test_that("multiclass explanations treat each class against the rest", {
  reordered_iris <- transform(
    iris,
    Species = factor(Species, rev(levels(Species)))
  )
  rule <- fit_balanced(
    Species ~ Sepal.Length + Sepal.Width,
    reordered_iris,
    "logit",
    "rose"
  )
  compute_macro_auc <- function(data) {
    risks <- predict(rule, data)
    mean(vapply(colnames(risks), FUN.VALUE = 0, function(class) {
      compute_pairwise_auc(data$Species == class, risks[, class])
    }))
  }
  shuffled <- transform(iris, Sepal.Length = Sepal.Length[seeded(sample(150))])
  importance <- seeded(variable_importance(rule, iris, repeats = 1))
  expect_equal(
    importance$importance[importance$variable == "Sepal.Length"],
    compute_macro_auc(iris) - compute_macro_auc(shuffled)
  )
  effect <- partial_effect(rule, iris, "Sepal.Width", 3)
  expected <- colMeans(predict(rule, transform(iris, Sepal.Width = 3)))
  expect_equal(effect$risk, unname(expected[effect$class]))
})

# Returns a list of the risks of each variant of `data`.
predict_variants <- function(rule, data, variables, make_column) {
  test_set <- read_test_rows(rule$blueprint, data, NULL, NULL, labelled = FALSE)
  map_variants(rule, test_set, variables, make_column, function(risks, i) risks)
}

learners <- list(
  binary = c("logit", "c45", "blend", "scorecard"),
  multiclass = c("logit", "c45", "blend")
)
for (response_type in names(learners)) {
  for (learner in learners[[response_type]]) {
    case <- paste(response_type, learner)
    test_that(paste("map_variants() in the core matches predict():", case), {
      data <- seeded(data.frame(
        x = rnorm(700),
        g = sample(letters, 700, TRUE),
        day = .Date(sample(100, 700, TRUE)),
        flag = runif(700) < 0.3
      ))
      data$near <- seeded(replace(data$x + rnorm(700) / 2, 1:40, NA))
      noise <- seeded(rlogis(700))
      y <- switch(
        response_type,
        binary = data$x - data$flag + (data$g < "f") + noise > 2,
        multiclass = cut(data$x + noise, c(-Inf, 1, 2.5, Inf))
      )
      bags <- if (learner == "c45") 2
      rule <- seeded(fit_balanced(y ~ ., cbind(data, y), learner, bags = bags))
      variables <- rep(names(data), 2)
      make_column <- function(i) {
        data[[variables[[i]]]][c((i + 1):700, seq_len(i))]
      }
      expect_true(supports_core_variants(get_class_rules(rule)[[1]]))
      expect_equal(
        predict_variants(rule, data, variables, make_column),
        lapply(1:10, function(i) {
          predict(rule, replace(data, variables[[i]], list(make_column(i))))
        })
      )
    })
  }
}

test_that("map_variants() gives identical rows exactly equal risks", {
  data <- seeded(list2DF(replicate(4, sample(letters[1:3], 600, TRUE), FALSE)))
  names(data) <- c("a", "b", "c", "d")
  data$y <- seeded(runif(600) < 0.1 + 0.2 * (data$b == "a"))
  rule <- fit_balanced(y ~ ., data, "logit")
  risks <- predict_variants(rule, data[1:4], "b", function(i) rep("c", 600))
  expect_length(unique(risks[[1]]), 27)
})
