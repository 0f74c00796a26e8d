# Evaluates the equation printed in `lines` for one row. `values` is named by
# the printed term names.
evaluate_equation <- function(lines, values) {
  line <- grep("(Intercept)", lines, fixed = TRUE, value = TRUE)
  total <- as.double(sub(".*= +([^ ]+).*", "\\1", line))
  terms <- regmatches(lines, regexec("^ +([-+]) ([^ ]+) +[*] (.*)$", lines))
  for (term in Filter(length, terms)) {
    value <- values[[term[[4]]]] %||% 0
    total <- total + as.double(paste0(term[[2]], term[[3]])) * value
  }
  total
}

loans <- seeded(generate_lending_data(1000))

test_that("print() of a logit gives an equation that reproduces its log-odds", {
  formula <- y ~ splines::ns(debt, df = 2) + kind + age + opened
  rule <- fit_balanced(formula, loans, "logit", "none")
  lines <- capture.output(print(rule))
  text <- paste(trimws(lines), collapse = " ")
  newdata <- data.frame(debt = 1, kind = c("d", "z"), age = NA_real_)
  newdata$opened <- .Date(18400)
  spline <- sub(".*stands for (.*[)])[.].*", "\\1", text)
  basis <- eval(str2lang(spline), newdata[1, ])
  values <- list(
    "splines::ns(debt, df = 2)1" = basis[[1]],
    "splines::ns(debt, df = 2)2" = basis[[2]],
    age = as.double(sub(".*filled with.* ([^ ]+) for age.*", "\\1", text)),
    "[age is missing]" = 1,
    opened = 18400
  )
  unseen_effect <- as.double(sub(".*adds ([^ ]+) for kind.*", "\\1", text))
  training_level <- evaluate_equation(lines, c(values, "[kind = d]" = 1))
  unseen_level <- evaluate_equation(lines, values) + unseen_effect
  expect_near(
    c(training_level, unseen_level),
    new_log_odds_function(rule)(newdata),
    1e-4
  )
})

test_that("print() of a sampled logit lists the calibration points", {
  rule <- seeded(fit_balanced(y ~ debt + income, loans, "logit", "rose"))
  lines <- capture.output(print(rule))
  points <- sub(".*after[)]:", "", paste(lines, collapse = " "))
  points <- gsub("[(),]|[.]$", " ", points)
  points <- matrix(scan(text = points, quiet = TRUE), 2)
  uncalibrated <- evaluate_equation(lines, loans[1, c("debt", "income")])
  calibrated <- approx(points[1, ], points[2, ], uncalibrated)$y
  expect_near(calibrated, new_log_odds_function(rule)(loans[1, ]), 1e-5)
})

test_that("print() of a logit with an offset adds it to the equation", {
  loans$years <- 1:2
  rule <- fit_balanced(y ~ debt + offset(log(years)), loans, "logit")
  expect_output(print(rule), "debt\\s+[+] log[(]years[)]\\s+risk")
})
