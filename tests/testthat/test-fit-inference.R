generate_patients <- function(row_count = 600) {
  data <- generate_gaussians(row_count, 0.15)
  transform(
    data,
    x1 = 100 + 10 * data$x1,
    ward = sample(letters[1:4], row_count, TRUE),
    id = sample(row_count / 4, row_count, TRUE),
    w = runif(row_count, 1, 5)
  )
}

fit_unsampled_logit <- function(formula, data, ..., firth = NULL) {
  suppressMessages(
    fit_balanced(formula, data, learner_logit(firth), "none", ...)
  )
}

for (formula in c(y ~ x1 + x2 + ward, y ~ log(x1) + x2 + twice)) {
  test_that(paste("inference methods match glm() for", deparse1(formula)), {
    data <- seeded(transform(generate_patients(), twice = 2 * x2))
    reference <- glm(formula, binomial, data, control = list(epsilon = 1e-11))
    rule <- fit_unsampled_logit(formula, data)
    expect_equal(expect_silent(vcov(rule)), vcov(reference), tolerance = 1e-5)
    expect_equal(
      confint(rule, level = 0.9),
      confint.default(reference, level = 0.9),
      tolerance = 1e-5
    )
    expect_equal(logLik(rule), logLik(reference))
    expect_equal(c(AIC(rule), BIC(rule)), c(AIC(reference), BIC(reference)))
    terms <- tidy(rule, conf.int = TRUE, exponentiate = TRUE)
    expect_equal(terms$estimate, unname(exp(coef(reference))), tolerance = 1e-5)
    expect_equal(
      terms$p.value[!is.na(terms$estimate)],
      unname(coef(summary(reference))[, 4]),
      tolerance = 1e-4
    )
    expect_identical(rownames(confint(rule, "x2")), "x2")
  })
}

for (sampler in c("under", "rose")) {
  test_that(paste("inference uses the unsampled rows with sampler", sampler), {
    data <- seeded(generate_patients())
    unsampled <- fit_unsampled_logit(y ~ x1 + x2, data)
    rule <- fit_balanced(y ~ x1 + x2, data, "logit", sampler)
    methods <- list(
      vcov = vcov,
      confint = confint,
      logLik = logLik,
      tidy = function(rule) tidy(rule, exponentiate = TRUE)
    )
    for (name in names(methods)) {
      method <- methods[[name]]
      expect_message(
        actual <- method(rule),
        class = "rosebud_other_model",
        info = name
      )
      expect_equal(actual, method(unsampled), info = name)
    }
  })
}

# Returns the reference covariance and degrees of freedom. The groups in
# `jackknifed` use the jackknife, and the others a sandwich.
compute_cluster_reference <- function(
  formula,
  data,
  groups,
  jackknifed = groups
) {
  x <- model.matrix(formula, data)
  fit <- fit_weighted_logit(x, data$y == "positive", data$w)
  risk <- fit$fitted.values
  weighted_x <- x * sqrt(data$w * risk * (1 - risk))
  bread <- solve(crossprod(weighted_x))
  scores <- rowsum(x * data$w * (fit$y - risk), groups)
  group_count <- nrow(scores)
  deltas <- sapply(rownames(scores), function(group) {
    if (group %in% jackknifed) {
      reduced_information <- crossprod(weighted_x[groups != group, ])
      solve(reduced_information, scores[group, ]) *
        sqrt((group_count - 1) / group_count)
    } else {
      c(bread %*% scores[group, ]) * sqrt(group_count / (group_count - 1))
    }
  })
  information <- rowsum(data$w * (weighted_x %*% bread)^2, groups)
  list(
    covariance = unname(tcrossprod(deltas)),
    df = unname(colSums(information)^2 / colSums(information^2) - 1)
  )
}

test_that("vcov() is a sandwich with weights and a jackknife with groups", {
  data <- seeded(generate_patients(2400))
  data$centre <- findInterval(data$id, c(30, 100, 300))
  data$shop <- factor(seq_len(2400) %% 105)
  formula <- y ~ x1 + x2 + ward
  expect_clustered <- function(rule, reference) {
    expect_equal(unname(vcov(rule)), reference$covariance, tolerance = 1e-4)
    terms <- tidy(rule, conf.int = TRUE, conf.level = 0.9)
    expect_equal(terms$df, reference$df, tolerance = 1e-5)
    expect_equal(
      terms$conf.high - terms$estimate,
      qt(0.95, reference$df) * terms$std.error,
      tolerance = 1e-5
    )
  }
  expect_equal(
    unname(vcov(fit_unsampled_logit(formula, data, weights = "w"))),
    compute_cluster_reference(formula, data, 1:2400, NULL)$covariance,
    tolerance = 1e-5
  )
  expect_clustered(
    fit_unsampled_logit(formula, data, weights = "w", group = "centre"),
    compute_cluster_reference(formula, data, data$centre)
  )
  sizes <- table(data$id)
  largest <- names(sizes)[sizes > sort(sizes, TRUE)[[501]]]
  expect_clustered(
    fit_unsampled_logit(formula, data, group = "id"),
    compute_cluster_reference(formula, transform(data, w = 1), data$id, largest)
  )
  data$y[1:210] <- rep(c("negative", "positive"), each = 105)
  data$y[211:420] <- data$y[1:210]
  data$centre <- (seq_len(2400) - 1) %/% 210 %% 5
  expect_clustered(
    fit_unsampled_logit(y ~ x1 + shop, data, weights = "w", group = "centre"),
    compute_cluster_reference(y ~ x1 + shop, data, data$centre)
  )
})

test_that("vcov() is NA for a term that only one group determines", {
  data <- seeded(transform(generate_patients(), twice = 2 * x2))
  variances <- diag(vcov(fit_unsampled_logit(
    y ~ x2 + twice + ward,
    data,
    group = "ward"
  )))
  expect_identical(names(variances)[!is.na(variances)], "x2")
  expect_equal(
    variances[["x2"]],
    vcov(fit_unsampled_logit(y ~ x2 + ward, data, group = "ward"))[2, 2]
  )
})

test_that("vcov() is NA for a variance that rounds below zero", {
  # The first ward is one group, whose residuals sum to 0. It is too small to be
  # jackknifed.
  variances <- seeded(replicate(12, {
    ward <- c("a", "a", "a", sample(letters[2:4], 2004, TRUE))
    y <- c(TRUE, FALSE, FALSE, runif(2004) < 0.3)
    data <- data.frame(ward, y, id = 1:2007 %/% 4)
    vcov(fit_unsampled_logit(y ~ ward, data, group = "id"))[1, 1]
  }))
  expect_true(anyNA(variances))
  expect_true(all(variances > 0, na.rm = TRUE))
})

test_that("confint() with four groups has at least 89% coverage", {
  is_covered <- seeded(replicate(150, {
    site <- sample(4, 400, TRUE, 1:4)
    data <- data.frame(site, z = rnorm(400) + rnorm(4)[site])
    data$y <- runif(400) < plogis(rnorm(4, -2, 0.5)[site])
    prod(confint(fit_unsampled_logit(y ~ z, data, group = "site"), "z")) < 0
  }))
  expect_gt(mean(is_covered), 0.89)
})

test_that("a logit fitted to counts has the fields of one fitted to the rows", {
  full_data <- seeded(data.frame(
    dose = sample(c(1:3, NA), 900, TRUE, 4:1),
    ward = sample(letters[1:3], 900, TRUE),
    centre = sample(5, 900, TRUE),
    y = runif(900) < 0.2
  ))
  fit_fields <- function(
    data,
    firth,
    has_groups,
    negative_weight,
    counts = NULL
  ) {
    blueprint <- fit_unsampled_logit(y ~ dose + ward, full_data)$blueprint
    table <- encode_new_rows(blueprint, data)
    table$labels <- as.raw(data$y)
    table$groups <- if (has_groups) data$centre - 1L
    table$counts <- counts
    if (negative_weight != 1 || !is.null(counts)) {
      table$weights <- (counts %||% 1) * ifelse(data$y, 1, negative_weight)
    }
    learner <- learner_logit(firth)
    learner$covariance <- TRUE
    fit_model(learner, table, blueprint, sampler_none(), 0)$model$fields
  }
  separated_data <- transform(full_data, y = y & ward != "c")
  datasets <- list(overlapping = full_data, separated = separated_data)
  cases <- vctrs::vec_expand_grid(
    dataset = names(datasets),
    firth = list(NULL, TRUE),
    has_groups = c(FALSE, TRUE),
    negative_weight = c(1, 9)
  )
  for (case in vctrs::vec_chop(cases)) {
    data <- datasets[[case$dataset]]
    cells <- vctrs::vec_count(data)
    fit_case <- function(data, counts = NULL) {
      fit_fields(
        data,
        case$firth[[1]],
        case$has_groups,
        case$negative_weight,
        counts
      )
    }
    expect_equal(
      fit_case(cells$key, as.numeric(cells$count)),
      fit_case(data),
      tolerance = 1e-4,
      info = deparse1(as.list(case))
    )
  }
})

# Returns the likelihood ratio statistic for fixing coefficient `term` at
# `value`.
compute_profile_deviance <- function(value, term, beta, likelihood) {
  optimum <- optim(
    beta[-term],
    function(free_coefficients) {
      -likelihood(append(free_coefficients, value, term - 1))
    },
    method = "BFGS",
    control = list(reltol = 1e-14, maxit = 1000)
  )
  2 * (optimum$value + likelihood(beta))
}

test_that("tidy() of a Firth fit matches the profile likelihood", {
  data <- seeded(data.frame(x = rnorm(150, 2), e = rep(0:1, c(120, 30))))
  data$y <- seeded(runif(150) < plogis(data$x - 4) * (1 - data$e), 2)
  x <- model.matrix(y ~ ., data)
  log_likelihood <- function(link, y, w = 1) {
    sum(w * plogis(ifelse(y == 1, link, -link), log.p = TRUE))
  }
  expect_profiled <- function(rule, likelihood, beta) {
    for (level in c(0.5, 0.95, 0.999)) {
      terms <- tidy(rule, conf.int = TRUE, conf.level = level)
      for (term in 1:3) {
        values <- c(terms$conf.low[[term]], terms$conf.high[[term]], 0)
        deviances <- sapply(
          values,
          compute_profile_deviance,
          term,
          beta,
          likelihood
        )
        root <- qnorm((1 + level) / 2)
        expected <- c(root, root, qnorm(1 - terms$p.value[[term]] / 2))
        expect_lt(
          max(abs(sqrt(deviances) - expected)),
          0.01,
          label = sprintf("error of term %d at level %g", term, level)
        )
      }
    }
    expect_identical(sign(terms$statistic), sign(terms$estimate))
  }

  firth <- fit_unsampled_logit(y ~ ., data, firth = TRUE)
  penalised_log_likelihood <- function(beta) {
    link <- c(x %*% beta)
    information <- crossprod(x * sqrt(dlogis(link)))
    log_likelihood(link, data$y) + c(determinant(information)$modulus) / 2
  }
  expect_profiled(firth, penalised_log_likelihood, coef(firth))

  augmented <- add_firth_pseudo_rows(x, data$y, coef(firth))
  augmented_x <- cbind(augmented$x, augmented$made_up)
  shrunk <- fit_unsampled_logit(y ~ ., data)
  expect_profiled(
    shrunk,
    function(beta) {
      log_likelihood(c(augmented_x %*% beta), augmented$y, augmented$w)
    },
    fit_weighted_logit(augmented_x, augmented$y, augmented$w)$coefficients
  )
  expect_equal(c(logLik(firth)), log_likelihood(x %*% coef(firth), data$y))
  expect_equal(c(logLik(shrunk)), log_likelihood(x %*% coef(shrunk), data$y))
})

test_that("interpolate_profile() is monotone on a nearly flat profile", {
  fit <- list(
    profile_terms = rep(1, 3),
    profile_values = c(-20, -1, 0),
    profile_roots = c(-2, -1.4, -1),
    profile_slopes = c(1e-4, 0.04, 0.5)
  )
  expect_false(is.unsorted(interpolate_profile(fit, 1)$value_at(
    -200:-100 / 100
  )))
})

test_that("vcov() of a Firth fit to a 2 x 2 table adds 0.5 to each cell", {
  table <- data.frame(x = rep(0:1, c(30, 10)), y = 1:40 > 36)
  variance <- vcov(fit_unsampled_logit(y ~ x, table, firth = TRUE))[2, 2]
  expect_near(variance, sum(1 / (c(4, 6, 0, 30) + 0.5)), 1e-4)
})

test_that("tidy() gives p > 0.05 for a level of ten rows with no positive", {
  data <- seeded(generate_patients(2000))
  data$ward[which(data$y == "negative")[1:10]] <- "z"
  cases <- list(
    list(),
    list(group = "id"),
    list(weights = "w"),
    list(prevalence = 0.01)
  )
  for (args in cases) {
    for (firth in list(NULL, TRUE)) {
      args$firth <- firth
      rule <- rlang::exec(fit_unsampled_logit, y ~ x2 + ward, data, !!!args)
      p_value <- tidy(rule, conf.int = TRUE)$p.value[[6]]
      expect_gt(p_value, 0.05, label = paste("p-value with", deparse1(args)))
    }
  }
})

test_that("confint() reports the terms that fall back to Wald intervals", {
  data <- seeded(data.frame(shop = gl(90, 300), y = runif(27000) < 0.005))
  expect_message(
    confint(fit_unsampled_logit(y ~ shop, data)),
    class = "rosebud_wald"
  )
})

test_that("inference methods reject a tree, an unknown term and a wide fit", {
  data <- seeded(generate_patients())
  tree <- fit_balanced(y ~ x1, data, "cart")
  expect_input_error(vcov(tree), "learner_logit")
  expect_input_error(AIC(tree), "likelihood")
  expect_equal(nobs(tree), 600)
  expect_input_error(confint(fit_unsampled_logit(y ~ x1, data), "x9"), "`parm`")
  wide <- generate_gaussians(30, 0.3, noise = 40)
  expect_input_error(
    tidy(fit_unsampled_logit(y ~ ., wide), conf.int = TRUE),
    "no standard errors"
  )
})
