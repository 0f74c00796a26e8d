test_that("a variable is free unless every path assigns it before reading", {
  expect_free <- function(body, expected) {
    code <- call("function", pairlist(v = 1), str2lang(paste("{", body, "}")))
    actual <- get_variable_names(find_free_names(code))
    expect_identical(
      sort(union("v", actual)),
      sort(c("v", expected)),
      info = body
    )
  }
  expect_free("w <- v; w", NULL)
  expect_free("k <- 2 * k; k", "k")
  expect_free("z <- k; k <- 2; z + k", "k")
  expect_free("age <- v$age; age", NULL)
  expect_free("if (v) k <- 1; k", "k")
  expect_free("if (v) w <- 1 else w <- 2; w", NULL)
  expect_free("for (i in v) k <- i; k", "k")
  expect_free("switch(v, a = k <- 1); k", "k")
  expect_free("names(s) <- v", "s")
  expect_free("sapply(v, function(k, n = m) k * n) + k", c("m", "k"))
  expect_free("lm(y ~ g(b), v) + eval(quote(k))", c("y", "b", "k"))
  expect_free("stats::sd(o@slot[, 1])", "o")
  expect_free("pmin(v, ...)", "...")
  expect_free("function(...) pmin(v, ..1, ...)", NULL)
})

test_that("free_names() separates functions, fields and `<<-` targets", {
  free <- find_free_names(quote(function(v, how = "clip") {
    scale <- set$k + set[["low"]]
    label(v) <- scale(v)
    calls <<- 1
  }))
  expect_setequal(get_function_names(free), c("clip", "scale", "label<-"))
  expect_setequal(free$fields[names(free$fields) == "set"], c("k", "low"))
  expect_null(free$values)
  expect_identical(free$assigned, "calls")
})
