fit_unsampled_logit <- function(formula, data, ..., firth = NULL) {
  suppressMessages(
    fit_balanced(formula, data, learner_logit(firth), "none", ...)
  )
}

test_that("learner_logit() matches the coefficients and risks of glm()", {
  data <- seeded(generate_gaussians(6000, 0.1, noise = 2))
  data <- transform(
    data,
    x3 = 1e4 * x3 + 1e6,
    flag = x4 > 0,
    text = sample(letters[1:5], 6000, TRUE),
    group = factor(sample(3, 6000, TRUE), 3:1),
    day = .Date(sample(500, 6000, TRUE))
  )
  formulas <- list(
    y ~ .,
    y ~ poly(x1, 2) + x2 * text + log(x3),
    y ~ (. - x3 - day)^2
  )
  for (formula in formulas) {
    reference <- glm(formula, binomial, data, control = list(epsilon = 1e-13))
    rule <- fit_unsampled_logit(formula, data)
    expect_named(
      coef(rule),
      names(coef(reference)),
      info = describe_loop_case(formula)
    )
    expect_near(
      coef(rule),
      coef(reference),
      1e-6,
      info = describe_loop_case(formula)
    )
    expect_near(
      predict(rule, data[1:50, ]),
      fitted(reference)[1:50],
      1e-7,
      info = describe_loop_case(formula)
    )
    expect_near(
      predict(rule, data[7, ]),
      fitted(reference)[[7]],
      1e-7,
      info = describe_loop_case(formula)
    )
  }
})

test_that("learner_logit() drops the same collinear columns as glm()", {
  data <- seeded(transform(
    generate_gaussians(300, 0.2),
    sum = x1 + x2,
    one = 1
  ))
  expect_equal(
    coef(fit_unsampled_logit(y ~ ., data)),
    coef(glm(y ~ ., binomial, data)),
    tolerance = 1e-6
  )
})

test_that("`firth = FALSE` gives finite coefficients under separation", {
  data <- make_small_data()
  rule <- fit_unsampled_logit(y ~ x, data, firth = FALSE)
  expect_match(describe_separation(rule), "`x`.*arbitrary")
  expect_true(all(is.finite(coef(rule))))
  expect_near(predict(rule, data), data$y == "yes", 1e-6)
  expect_equal(rank(predict(rule, data.frame(x = -50:100))), 1:151)
  expect_equal(predict(rule, data.frame(x = c(-1e308, 1e308))), c(0, 1))
})

test_that("learner_logit() gives the minimum-norm solution for wide data", {
  data <- seeded(generate_gaussians(30, 0.3, noise = 200))
  rule <- fit_unsampled_logit(y ~ ., data)
  expect_near(predict(rule, data), data$y == "positive", 1e-4)
  x <- scale(data[names(data) != "y"])
  standardized <- coef(rule)[-1] * attr(x, "scaled:scale")
  expect_near(qr.resid(qr(t(x)), standardized), 0, 1e-8)
})

test_that("learner_logit() reports more coefficients than rows", {
  data <- seeded(generate_gaussians(30, 0.3, noise = 60))
  expect_message(
    rule <- fit_balanced(y ~ ., data, "logit"),
    "63 coefficients for 30 rows",
    class = "rosebud_separation"
  )
  expect_output(print(rule), "learner_ridge()", fixed = TRUE)
  expect_null(describe_separation(fit_unsampled_logit(
    y ~ .,
    data,
    firth = TRUE
  )))

  # Constant columns are not estimated, so they do not count.
  data[setdiff(names(data), c("y", "x1"))] <- 1
  expect_null(describe_separation(fit_unsampled_logit(y ~ ., data)))
})

test_that("learner_logit() imputes the mean and adds a missing indicator", {
  data <- seeded(generate_gaussians(800, 0.2))
  data$text <- sample(c("a", "b", NA), 800, TRUE)
  data$x1[runif(800) < ifelse(data$y == "positive", 0.4, 0.1)] <- NA
  filled <- transform(
    data,
    x1 = replace(x1, is.na(x1), mean(x1, na.rm = TRUE)),
    gap = is.na(x1),
    text = addNA(factor(text))
  )
  reference <- glm(y ~ x1 + gap + x2 + text, binomial, filled)
  rule <- fit_unsampled_logit(y ~ ., data)
  expect_near(coef(rule), coef(reference), 1e-6)
  expect_near(predict(rule, data), fitted(reference), 1e-7)
  expect_warning(
    risk <- predict(rule, data.frame(x1 = 0, x2 = NA, text = "a")),
    class = "rosebud_unseen"
  )
  expect_equal(
    risk,
    predict(rule, data.frame(x1 = 0, x2 = mean(data$x2), text = "a"))
  )
})

test_that("learner_logit() gives an unseen category the mean effect", {
  data <- seeded(data.frame(
    g = sample(c("a", "b", "c"), 300, TRUE, 1:3),
    y = runif(300) < 0.3
  ))
  average <- plogis(mean(predict(glm(y ~ g, binomial, data))))
  newdata <- data.frame(g = "new")
  expect_equal(
    fit_and_score(y ~ g, data, "logit", newdata),
    average,
    tolerance = 1e-6
  )
  expect_equal(
    fit_and_score(y ~ factor(g), data, "logit", newdata),
    average,
    tolerance = 1e-6
  )
})

test_that("learner_logit() is invariant to the scale of predictors", {
  data <- seeded(generate_gaussians(300, 0.2))
  scaled <- transform(data, x1 = x1 * 1e160, x2 = x2 * 1e-170)
  expect_equal(
    fit_and_score(y ~ ., scaled, "logit"),
    fit_and_score(y ~ ., data, "logit")
  )
})

test_that("learner_logit() rejects more than 5,000 dense coefficients", {
  data <- data.frame(a = gl(5100, 4), b = gl(5100, 1, 20400), y = 1:4 == 1)
  expect_input_error(fit_unsampled_logit(y ~ ., data), "5100 coefficients")
  expect_near(fit_and_score(y ~ a, data, "logit"), 0.25, 1e-6)
})

test_that("learner_logit() clamps infinite values to the finite range", {
  data <- seeded(generate_gaussians(300, share = 0.3))
  data$x1[1:6] <- c(-Inf, Inf)
  ends <- range(data$x1, finite = TRUE)
  clamped <- transform(data, x1 = pmin(pmax(x1, ends[[1]]), ends[[2]]))
  reference <- glm(y ~ ., binomial, clamped)
  expect_near(
    predict(fit_unsampled_logit(y ~ ., data), data),
    fitted(reference),
    1e-7
  )
})

generate_many_level_data <- function(n, levels) {
  data <- data.frame(
    shop = factor(rep_len(seq_len(levels), n)),
    x = rnorm(n),
    kind = sample(c("a", "b", "c"), n, TRUE)
  )
  data$y <- runif(n) < plogis(data$x + as.integer(data$shop) %% 2 - 0.5)
  data
}

test_that("learner_logit() matches glm() for a factor with 120 levels", {
  data <- seeded(generate_many_level_data(3600, 120))
  data$size <- sqrt(as.integer(data$shop))
  reference <- glm(y ~ ., binomial, data)
  fitted <- coef(fit_unsampled_logit(y ~ ., data))
  expect_identical(is.na(fitted), is.na(coef(reference)))
  expect_near(na.omit(fitted), na.omit(coef(reference)), 1e-5)
})

# Firth's modified scores, which are 0 at his estimate.
compute_firth_scores <- function(x, y, beta) {
  risk <- plogis(c(x %*% beta))
  leverage <- hat(x * sqrt(risk * (1 - risk)), intercept = FALSE)
  crossprod(x, y - risk + leverage * (0.5 - risk))
}

test_that("`firth = TRUE` solves Firth's score equations", {
  firth <- function(data) {
    learner <- learner_logit(firth = TRUE)
    coef(fit_balanced(y ~ ., data, learner, "none", positive = TRUE))
  }
  # In a 2 x 2 table it adds a half to each cell.
  dataset <- data.frame(x = rep(0:1, c(30, 10)), y = 1:40 > 36)
  expect_near(firth(dataset)[[2]], log(4.5 / 6.5 / (0.5 / 30.5)), 1e-5)

  datasets <- list(
    separated = data.frame(x = 1:30, y = 1:30 > 25),
    mtcars = transform(
      mtcars[c("mpg", "hp", "wt", "qsec")],
      y = mtcars$am == 1
    ),
    collinear = transform(
      mtcars["wt"],
      y = mtcars$am == 1,
      twin = wt + mtcars$hp / 1e6
    ),
    few_levels = seeded(generate_many_level_data(40, 5)),
    many_levels = seeded(generate_many_level_data(700, 110))
  )
  for (data_name in names(datasets)) {
    data <- datasets[[data_name]]
    x <- scale(model.matrix(y ~ ., data), center = FALSE)
    beta <- firth(data) * attr(x, "scaled:scale")
    expect_near(
      compute_firth_scores(x, data$y, beta),
      0,
      1e-4,
      info = data_name
    )
  }
})

test_that("learner_logit() matches glm() when warm-started on a subsample", {
  data <- seeded(generate_gaussians(40000, 0.3, noise = 3))
  data$g <- factor(sample(3, 40000, TRUE))
  data$x3 <- exp(2 * data$x3)
  # The warm start uses every 17th row. In those rows only, the first `z` is
  # constant and the second separates the classes.
  in_subsample <- seq_len(40000) %% 17 == 1
  constant_in_subsample <- transform(data, z = rnorm(40000) * !in_subsample)
  separated_in_subsample <- transform(
    data,
    z = ifelse(in_subsample, as.integer(y), runif(40000, 1, 2))
  )
  datasets <- list(
    regular = data,
    constant = constant_in_subsample,
    separated = separated_in_subsample
  )
  for (data_name in names(datasets)) {
    training_data <- datasets[[data_name]]
    reference <- suppressWarnings(glm(y ~ ., binomial, training_data))
    expect_near(
      fit_and_score(y ~ ., training_data, "logit"),
      unname(fitted(reference)),
      1e-6,
      info = data_name
    )
  }
})

find_separated_terms <- function(formula, data, ...) {
  fit <- get_model_fields(fit_unsampled_logit(formula, data, ...))
  fit$terms$term[fit$separated]
}

test_that("learner_logit() detects separation and names the terms", {
  data <- seeded(data.frame(x = rnorm(5000), z = rnorm(5000), one = 1))
  data$y <- seeded(runif(5000) < plogis(data$x - 4), 2)
  mark_first_six <- function(condition) seq_len(5000) %in% which(condition)[1:6]
  data$clear <- as.numeric(mark_first_six(!data$y))
  data$struck <- mark_first_six(data$y)
  data$site <- ifelse(data$clear == 1, "a", c("b", "c"))
  data$origin <- ifelse(data$struck, "a", "b")
  data$gaps <- replace(data$z, data$clear == 1, NA)
  data$leak <- 1e6 * (data$y + pnorm(data$z) / 2)
  data$sum <- data$z + data$clear

  expect_identical(find_separated_terms(y ~ one + x + clear, data), "clear")
  expect_identical(find_separated_terms(y ~ x + struck, data), "struckTRUE")
  expect_identical(
    find_separated_terms(y ~ x + site, data),
    c("siteb", "sitec")
  )
  expect_identical(find_separated_terms(y ~ x + origin, data), "originb")
  expect_identical(find_separated_terms(y ~ x + gaps, data), "gaps (missing)")
  expect_identical(find_separated_terms(y ~ leak, data), "leak")
  expect_identical(find_separated_terms(y ~ x + z + sum, data), c("z", "sum"))
  expect_identical(find_separated_terms(y ~ x * clear, data)[[1]], "clear")

  # An outlier, near collinearity and a cell with one positive are not
  # separation.
  data$far <- replace(data$x, which(!data$y)[[1]], -1e6)
  data$twin <- data$x + 1e-4 * data$z
  data$one_in_7 <- data$clear + (seq_len(5000) == which(data$y)[[1]])
  for (formula in c(y ~ far, y ~ x + twin, y ~ x + one_in_7)) {
    expect_identical(
      length(find_separated_terms(formula, data)),
      0L,
      info = describe_loop_case(formula)
    )
  }
})

test_that("learner_logit() uses FLAC under separation, keeping mean risk", {
  data <- seeded(generate_many_level_data(900, 110))
  data$y <- data$y & data$kind != "c"
  for (formula in c(y ~ x + kind, y ~ x + kind + shop)) {
    rule <- fit_unsampled_logit(formula, data)
    firth <- coef(fit_unsampled_logit(formula, data, firth = TRUE))
    augmented <- add_firth_pseudo_rows(
      model.matrix(formula, data),
      data$y,
      firth
    )
    reference <- fit_weighted_logit(
      cbind(augmented$x, augmented$made_up),
      augmented$y,
      augmented$w
    )
    expect_near(
      coef(rule),
      head(reference$coefficients, -1),
      1e-3,
      info = describe_loop_case(formula)
    )
    expect_near(
      mean(predict(rule, data)),
      mean(data$y),
      1e-7,
      info = describe_loop_case(formula)
    )
  }
  expect_message(
    fit_balanced(y ~ x + kind, data, "logit"),
    "`kindc`",
    class = "rosebud_separation"
  )
})

test_that("learner_logit() gives a small all-negative level a lower risk", {
  data <- data.frame(site = rep(c("a", "b"), c(2000, 4)), y = 1:2004 <= 20)
  data$w <- rep(1:3, length.out = 2004)
  for (roles in list(list(), list(weights = "w"), list(prevalence = 0.001))) {
    rule <- rlang::inject(fit_unsampled_logit(y ~ site, data, !!!roles))
    risks <- predict(rule, data.frame(site = c("a", "b")))
    expect_lt(risks[[2]], risks[[1]], label = describe_loop_case(roles))
    expect_gt(risks[[2]], risks[[1]] / 2, label = describe_loop_case(roles))
  }
})

test_that("learner_logit() with an offset matches glm(), with inference", {
  data <- seeded(generate_many_level_data(30000, 3))
  data$years <- seeded(1e4 * rexp(30000), 2)
  data$y <- seeded(runif(30000) < plogis(data$x + log(data$years) - 10), 3)
  formula <- y ~ x + kind + offset(log(years))
  reference <- glm(formula, binomial, data, control = list(epsilon = 1e-12))
  rule <- fit_unsampled_logit(formula, data)
  expect_near(coef(rule), coef(reference), 1e-6)
  expect_equal(vcov(rule), vcov(reference), tolerance = 1e-5)
  expect_equal(logLik(rule), logLik(reference))
  link <- predict(reference, data[1:9, ], se.fit = TRUE)
  actual <- predict(rule, data[1:9, ], interval = TRUE)
  expect_near(qlogis(actual$upper), link$fit + qnorm(0.975) * link$se.fit, 1e-5)
})

test_that("offset(2 * x) shifts only the coefficient of x, by 2", {
  data <- seeded(transform(
    generate_many_level_data(400, 8),
    w = runif(400, 1, 3)
  ))
  for (roles in list(list(), list(group = "shop"), list(weights = "w"))) {
    odds <- function(formula) {
      rule <- rlang::exec(
        fit_unsampled_logit,
        formula,
        data,
        !!!roles,
        firth = TRUE
      )
      tidy(rule, conf.int = TRUE)[c("estimate", "conf.low", "conf.high")]
    }
    shifted <- odds(y ~ x + kind + offset(2 * x)) + c(0, 2, 0, 0)
    expect_near(
      unlist(shifted),
      unlist(odds(y ~ x + kind)),
      1e-3,
      info = describe_loop_case(roles)
    )
  }
  data$y <- data$y & data$kind != "c"
  rule <- fit_unsampled_logit(y ~ kind + offset(x), data)
  expect_near(mean(predict(rule, data)), mean(data$y), 1e-7)
})

test_that("learner_logit() fits a 9-row category among 800 million rows", {
  # Returns the model fields for the given class counts of each category.
  fit <- function(negatives, positives) {
    cells <- expand.grid(g = letters[1:3], y = 0:1)
    cells$n <- c(negatives, positives)
    cells <- cells[cells$n > 0, ]
    training <- encode_training_data(y ~ g, cells, 1)
    dataset <- training$dataset
    dataset$weights <- dataset$counts <- cells$n
    learner <- learner_logit()
    learner$covariance <- TRUE
    fitted <- fit_model(learner, dataset, training$blueprint, sampler_none(), 0)
    fields <- fitted$model$fields
    c(fields, list(log_odds = fields$intercept + fields$effects[2:4]))
  }
  negatives <- c(5e8, 3e8, 5)
  positives <- c(1e5, 2, 4)
  for (order in list(1:3, 3:1)) {
    actual <- fit(negatives[order], positives[order])
    expect_near(
      actual$log_odds,
      log(positives / negatives)[order],
      1e-3,
      info = describe_loop_case(order)
    )
    expect_identical(
      length(actual$separated),
      0L,
      info = describe_loop_case(order)
    )
  }
  actual <- fit(negatives, c(1e5, 0, 4))
  expect_identical(actual$separated, 2)
  expect_near(3e8 * plogis(actual$log_odds[[2]]), 0.5, 0.05)
  expect_setequal(actual$profile_terms, 1:3)
})

test_that("describe_separation() reports a model too large to shrink", {
  data <- data.frame(a = gl(1500, 4), b = factor(seq_len(6000) %% 301))
  data$y <- seeded(runif(6000) < 0.3)
  training <- encode_training_data(y ~ ., data, TRUE)
  rule <- list(blueprint = training$blueprint, learner = learner_logit())
  job <- new_job(training, rule$learner, sampler_none(), 0)
  rule$models <- fit_jobs(list(job))[[1]]$models
  expect_match(describe_separation(rule), "too many coefficients")
})
