gaussians <- seeded(generate_gaussians(600, share = 0.1))
gaussians$id <- 1:600

test_that("as_sql() uses dbplyr's translation for other back ends", {
  skip_if_not_installed("dbplyr", "2.3.0")
  data <- transform(
    gaussians,
    shop = ifelse(x1 > 0, "it's", "other"),
    day = .Date(id)
  )
  rule <- seeded(fit_balanced(y ~ log(id) + shop + day, data, "logit"))
  write_sql <- function(con) as_sql(rule, dbplyr::tbl_lazy(data, con = con))
  mssql_query <- write_sql(dbplyr::simulate_mssql())
  expect_match(mssql_query, "LOG\\(rosebud_")
  expect_match(mssql_query, "DATEPART(YEAR, ", fixed = TRUE)
  expect_match(mssql_query, "'it''s'", fixed = TRUE)
  expect_no_match(mssql_query, "LN\\(|LIMIT|OFFSET|WITH")
  # A decimal with no stated scale would drop the fractions.
  expect_no_match(write_sql(dbplyr::simulate_dbi()), "NUMERIC")

  data$shop <- sub("'", "\\\\", data$shop)
  rule <- fit_balanced(y ~ shop + x2, data, learner_logit(firth = TRUE))
  expect_input_error(write_sql(dbplyr::simulate_snowflake()), "backslash")
})

for (engine in c("mssql", "snowflake", "mysql", "postgres", "sqlite")) {
  test_that(paste("as_sql() quotes names as identifiers for", engine), {
    skip_if_not_installed("dbplyr")
    data <- seeded(generate_gaussians(200, 0.2))
    rule <- fit_balanced(y ~ ., data, "logit")
    con <- getExportedValue("dbplyr", paste0("simulate_", engine))()
    query <- as_sql(rule, dbplyr::tbl_lazy(data, con = con))
    name <- dbplyr::escape(dbplyr::ident("x1"), con = con)
    expect_match(query, paste0("CAST(", name, " AS"), fixed = TRUE)
    expect_no_match(query, "'x1'", fixed = TRUE)
  })
}
