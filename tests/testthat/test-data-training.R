response_conversions <- list(
  factor = identity,
  "factor with an NA level" = addNA,
  character = as.character
)
for (type in names(response_conversions)) {
  test_that(paste("balance() drops and counts missing responses:", type), {
    data <- cbind(make_small_data(), id = 1:20)
    data$y <- response_conversions[[type]](replace(data$y, c(1, 17), NA))
    expect_message(balanced <- balance(y ~ x, data, "over"), "2 rows")
    expect_setequal(balanced$id, setdiff(1:20, c(1, 17)))
    expect_identical(balanced$x, data$x[balanced$id])
  })
}
