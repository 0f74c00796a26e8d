test_that("check_schema() names an identifier or high-cardinality column", {
  data <- transform(make_small_data(), ref = paste0("case", x))
  expect_input_error(
    assess(y ~ ., data, "logit", "rose"),
    '"ref".*id.*stored as text'
  )
  expect_input_error(
    fit_balanced(y ~ ., transform(data, ref = factor(x)), "cart"),
    '"ref"'
  )
  high_cardinality <- data.frame(zip = factor(rep(1:10001, 2)), y = 0:1)
  expect_input_error(
    assess(y ~ zip, high_cardinality, "logit", "rose"),
    '"zip" has 10001 categ'
  )
})

test_that("check_schema() accepts sparse labels but not sparse decimals", {
  data <- generate_univariate_data()
  notes <- paste("note", 1:120)
  cases <- list(few = notes[1:11], many = notes, factor = factor(1:20))
  for (case in names(cases)) {
    data$note <- cases[[case]][seq_len(nrow(data))]
    rule <- fit_balanced(y ~ ., data, "ridge")
    expect_true(inherits(rule, "rosebud_rule"), info = case)
  }
  data$note <- as.character(1:120 / 7)[seq_len(nrow(data))]
  expect_message(fit_balanced(y ~ ., data, "ridge"), "Parsed from text")
  data$note <- factor(data$note)
  expect_input_error(fit_balanced(y ~ ., data, "ridge"), "stored as text")
})

test_that("an ensemble accepts 14,010 categories but not an identifier", {
  shops <- seeded(sample(c(rep(1:10, 100), 11:14010)))
  data <- data.frame(shop = paste("shop", shops))
  data$y <- runif(nrow(data)) < ifelse(shops <= 5, 0.5, 0.03)
  newdata <- data.frame(shop = c(" SHOP 1", "shop 9"))
  for (formula in c(y ~ shop, y ~ trimws(shop))) {
    risks <- predict(fit_balanced(formula, data, "ridge", "none"), newdata)
    expect_near(risks, c(0.5, 0.03), 0.15, deparse1(formula))
  }
  expect_input_error(
    assess(y ~ shop, data, c("ridge", "logit"), "rose"),
    '"shop"'
  )
  data$shop <- paste("row", seq_along(shops))
  expect_input_error(fit_balanced(y ~ shop, data, "ridge"), "an id")
})

test_that("present_levels() orders 10,003 levels regardless of row order", {
  text <- c("\u00e9", iconv("\u00e8", "UTF-8", "latin1"), paste(1:10001, "a"))
  expect_identical(get_observed_levels(text), get_observed_levels(rev(text)))
})
