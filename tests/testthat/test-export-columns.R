test_that("label_spaces has the characters that simplify_labels() trims", {
  characters <- intToUtf8(1:0x3100, multiple = TRUE)
  expect_setequal(
    label_whitespace,
    characters[normalize_labels(characters) == ""]
  )
})

test_that("get_case_mappings() returns only non-ASCII letters of the keys", {
  skip_if_not(l10n_info()[["UTF-8"]])
  expect_identical(
    get_case_mappings("caf\u00e9"),
    list(from = "\u00c9", to = "\u00e9")
  )
})
