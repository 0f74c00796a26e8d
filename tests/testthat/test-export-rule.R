# Compares every export target with augment(), on random rules and edge cases.

colours <- c(
  c("red", "Red", "b'e\"; --", "\u00c9t\u00e9", "ete", "back\\", "${x}", "%s"),
  # More non-ASCII letters than `max_nested_replacements`.
  c("*/ ??/", intToUtf8(c(0x41c, 0x430:0x43f)))
)
sizes <- c("s", "m", "l", "xl")
special_name <- "a \"b\"; */ %s \u00e9"

generate_data <- function(row_count) {
  data <- data.frame(
    x = rnorm(row_count),
    amount = round(rlnorm(row_count), 1),
    count = rpois(row_count, 2),
    colour = sample(colours, row_count, TRUE),
    shop = factor(sample(c("007", "12", "kiosk"), row_count, TRUE)),
    size = ordered(sample(sizes[-3], row_count, TRUE), sizes),
    flag = runif(row_count) < 0.5,
    day = as.Date("1969-11-01") + sample(200, row_count, TRUE),
    moment = as.POSIXct("2024-02-01", "UTC") + sample(4e7, row_count) / 4,
    exposure = runif(row_count, 0.5, 2)
  )
  data[[special_name]] <- data$x + rnorm(row_count, 0, 0.5)
  linear_predictor <- data$x +
    (data$count %% 2) +
    log1p(data$amount) +
    data$flag +
    match(data$colour, colours) %% 3 +
    (data$size > "s") +
    (data$day > "1970-02-01")
  data$y <- ifelse(
    runif(row_count) < plogis(linear_predictor - 5),
    "it's */",
    "not"
  )
  data$kind <- ifelse(
    data$y == "not",
    ifelse(data$x > rnorm(row_count), "b", "c \"d\""),
    "a"
  )
  for (name in c("amount", "colour", "flag", "day", special_name)) {
    data[[name]][sample(row_count, row_count / 20)] <- NA
  }
  data
}

training_data <- seeded(generate_data(600))

# Training values lie on C4.5's thresholds, and integers on the midpoint
# thresholds of other learners.
edge_cases <- seeded({
  data <- rbind(training_data[1:150, ], generate_data(250))
  inject_values <- function(name, values) {
    column <- if (is.factor(data[[name]])) {
      as.character(data[[name]])
    } else {
      data[[name]]
    }
    replace(column, sample(151:400, 3 * length(values)), values)
  }
  data$x <- inject_values("x", c(NA, NaN, 0, 1, -40, 1e6, Inf, -Inf))
  data$amount <- inject_values("amount", c(0, -1, -2, 1e9, Inf))
  data$count <- inject_values("count", c(NA, -1L, 99L, 100000L))
  label_variants <- c(toupper(colours), paste0("\u2003", colours, "\t\u00a0"))
  data$colour <- inject_values(
    "colour",
    c(label_variants, "", " ", "green", "red ", strrep("long", 30))
  )
  data$shop <- inject_values("shop", c("7", "K\u0130OSK", "\u212aiosk", "", NA))
  data$size <- inject_values("size", c("l", "XL ", "huge", NA))
  data$moment <- inject_values("moment", NA)
  cbind(data, id = 1:400)
})

terms <- alist(
  log1p(count),
  log(amount),
  sqrt(amount),
  I(x^2),
  I(amount / count),
  x:colour,
  flag * log10(amount),
  size:flag,
  splines::ns(exposure, 3),
  splines::bs(count, degree = 2, knots = 2),
  poly(x, 3),
  scale(amount),
  factor(count),
  cut(amount, c(0, 1, 2, Inf)),
  I(shop == "007" & x > 0),
  relevel(shop, "12"),
  pmin(exp(x), 3),
  ifelse(is.na(amount), 0, amount - x),
  as.numeric(day - as.Date("1970-01-15")),
  I(colour %in% c("red", "green")),
  as.integer(size),
  I(abs(x)^1.5),
  poly(count, 2, raw = TRUE):shop,
  I(x > exposure | !flag)
)

learners <- list(
  learner_logit(),
  learner_c45(),
  learner_boost(rounds = 12),
  learner_ridge(),
  learner_cart(cp = 0.003),
  learner_scorecard(),
  learner_forest(trees = 9, leaves = 40),
  learner_select(list("logit", "cart"))
)

# Learners and terms rotate with `i`, so that a few cases cover all of them.
generate_formula <- function(i, response, offset) {
  columns <- c("x", sample(setdiff(names(training_data), c("y", "kind")), 5))
  rotating_terms <- terms[(4 * i + 0:3) %% length(terms) + 1]
  formula_terms <- c(
    lapply(columns, as.name),
    if (i %% 3 != 0) c(rotating_terms, sample(terms, 2)),
    if (offset) quote(offset(log(exposure)))
  )
  add_terms <- function(a, b) call("+", a, b)
  rlang::new_formula(as.name(response), Reduce(add_terms, formula_terms))
}

generate_case <- function(i) {
  learner <- learners[[(i - 1) %% length(learners) + 1]]
  is_tree <- learner$kind %in% c("c45", "cart", "select")
  use_multiclass <- i %% 5 == 4 & learner$kind != "scorecard"
  offset <- i %% 2 == 1 & !is_tree & !use_multiclass
  samplers <- c("none", "over", if (!offset) "rose")
  sampler <- if (is_tree || learner$kind == "logit") sample(samplers, 1)
  bags <- if (any(sampler != "none")) sample(2, 1)
  formula <- generate_formula(i, if (use_multiclass) "kind" else "y", offset)
  rule <- suppressMessages(fit_balanced(
    formula,
    training_data,
    learner,
    sampler,
    bags = bags
  ))
  list(
    rule = rule,
    # A threshold equal to a predicted risk tests the handling of ties.
    threshold = if (!use_multiclass) {
      predict(rule, training_data[sample(150, 1), ])
    },
    label = paste(i, learner$kind, deparse1(formula))
  )
}

cases <- lapply(seq_len(get_frame_count(12)), function(i) {
  withr::with_seed(i, generate_case(i))
})

for (case in cases) {
  test_that(paste("as_c() matches augment() on edge cases:", case$label), {
    scored <- augment_in_c(case$rule, edge_cases, case$threshold)
    expect_same_results(
      scored,
      case$rule,
      edge_cases,
      case$threshold,
      case$label
    )
  })
}

# Arrow runs DuckDB's SQL, and Spark takes seconds to plan a query. MariaDB can
# express only a small rule as one expression.
query_cases <- list(arrow = 1:2, spark = 1:4)
expression_cases <- list(arrow = 0, spark = 2:3, mariadb = 6)

test_engines(
  "SQL matches augment() on edge cases",
  function(copy_table, engine) {
    data <- edge_cases
    if (engine == "mariadb") {
      data[] <- lapply(data, function(x) replace(x, is.infinite(x), NA))
    }
    table <- copy_table(data)
    for (case in cases[query_cases[[engine]] %||% TRUE]) {
      scored <- augment_in_engine(case$rule, table, case$threshold)
      expect_same_results(scored, case$rule, data, case$threshold, case$label)
    }
    for (case in cases[expression_cases[[engine]] %||% c(1:3, 5:8)]) {
      risk <- as_sql(case$rule, get_test_connection(engine))
      scored <- dplyr::collect(dplyr::transmute(table, id, .risk = !!risk))
      scored <- scored[order(scored$id), ]
      expect_same_results(scored, case$rule, data, NULL, case$label)
    }
  }
)
