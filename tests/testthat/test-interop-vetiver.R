skip_if_not_installed("vetiver")

make_served_data <- function() {
  data <- seeded(generate_gaussians(400, 0.1))
  data[c("x1", "x2")] <- round(data[c("x1", "x2")], 3)
  data$x2[seq(2, 400, 5)] <- NA
  data$region <- c("north", "south", NA, "east")
  data$day <- as.Date("2024-01-01") + 1:400
  data$flag <- c(TRUE, FALSE)
  data
}

# Starts a server in a subprocess that has only the saved `model`, and returns
# its URL.
local_server <- function(model, env = parent.frame()) {
  saveRDS(model, file <- withr::local_tempfile(.local_envir = env))
  withr::local_envvar(no_proxy = "127.0.0.1", .local_envir = env)
  port <- httpuv::randomPort(host = "127.0.0.1")
  server <- callr::r_bg(
    function(file, port) {
      plumber::pr() |>
        vetiver::vetiver_api(readRDS(file), threshold = 0.3) |>
        plumber::pr_run("127.0.0.1", port, quiet = TRUE)
    },
    list(file, port)
  )
  withr::defer(server$kill(), env)
  address <- paste0("http://127.0.0.1:", port)
  httr::RETRY(
    "GET",
    address,
    path = "ping",
    times = 120,
    pause_cap = 1,
    quiet = TRUE
  )
  address
}

test_that("vetiver_model() records a rule's prototype and packages", {
  data <- make_served_data()
  rule <- fit_balanced(y ~ ., data, "logit")
  model <- vetiver::vetiver_model(rule, "rare")
  expected <- transform(data, region = factor(region), y = NULL)
  expect_identical(as.data.frame(model$prototype), vctrs::vec_ptype(expected))
  expect_identical(model$description, "A rosebud rule (logit) for y")
  expect_identical(predict(model, data), predict(rule, data))

  skip_if_not_installed("rpart")
  multiclass_rule <- fit_balanced(
    Species ~ .,
    iris,
    new_rpart_learner(),
    "none"
  )
  model <- vetiver::vetiver_model(multiclass_rule, "iris")
  expect_identical(model$metadata$required_pkgs, c("rosebud", "rpart"))
  expect_named(
    predict_request(multiclass_rule, iris),
    c(paste0(".risk_", levels(iris$Species)), ".class")
  )
})

test_that("a served rule matches predict(), and reports invalid requests", {
  skip_on_cran()
  skip_unless_installed()
  for (package in c("callr", "httr", "plumber")) {
    skip_if_not_installed(package)
  }
  data <- make_served_data()
  rule <- seeded(fit_balanced(y ~ ., data))
  address <- local_server(vetiver::vetiver_model(rule, "rare"))
  endpoint <- vetiver::vetiver_endpoint(paste0(address, "/predict"))
  for (newdata in list(data, data[2, ], data[3, ])) {
    info <- paste("rows", toString(rownames(newdata), 20))
    served <- predict(endpoint, newdata)
    expect_equal(
      served$.risk,
      predict(rule, newdata),
      tolerance = 1e-12,
      info = info
    )
    classes <- predict(rule, newdata, "class", threshold = 0.3)
    expect_identical(served$.class, as.character(classes), info = info)
  }
  expect_error(predict(endpoint, data[names(data) != "day"]), '"day"')
  expect_error(predict(endpoint, list(1)), "JSON array")
  prototype <- httr::content(httr::GET(address, path = "prototype"))
  expect_named(prototype, names(rule$blueprint$schema))
})
