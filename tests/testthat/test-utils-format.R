test_that("check_format() accepts versions up to the current one", {
  expect_no_error(check_format_version(1, "rule"))
  expect_no_error(check_format_version(format_version, "rule"))
  expect_input_error(
    check_format_version(format_version + 1, "rule"),
    "Update rosebud"
  )
})

for (version in list(NULL, NA, 0, 1.5, "1", 1:2)) {
  test_that(paste("check_format() rejects the version", deparse(version)), {
    expect_input_error(check_format_version(version, "rule"), "rule is damaged")
  })
}

test_that("rename_fields() renames present fields, and ignores absent ones", {
  expect_identical(
    rename_fields(list(a = 1, b = 2), c(absent = "x", b = "y")),
    list(a = 1, y = 2)
  )
})
