training_levels <- c("a", "caf\u00e9", "NA", "", "z")
latin1_label <- iconv("caf\u00e9", "UTF-8", "latin1")

label_cases <- list(
  "training labels" = rev(training_levels),
  "mixed encodings" = c("a", latin1_label, "caf\u00e9"),
  "missing labels" = c("NA", NA, "z"),
  "unseen labels" = c("a", "new", "A", "z"),
  "all anomalies" = c("z", NA, "new", latin1_label)
)

column_builders <- list(
  character = identity,
  factor = function(labels) factor(labels, rev(unique(labels))),
  "factor with an NA level" = function(labels) addNA(factor(labels)),
  "factor with 150 unused levels" = function(labels) {
    factor(labels, c(paste0("unused", 1:150), unique(labels)))
  }
)

# The core searches the levels for up to 100 labels, and hashes them for more.
row_counts <- c(0, 1, 5, 100, 101, 400)

for (case in names(label_cases)) {
  for (type in names(column_builders)) {
    test_that(
      paste("core_encode_columns() equals match():", case, "in", type),
      {
        schema <- list(x = list(type = "category", levels = training_levels))
        for (row_count in row_counts) {
          labels <- rep_len(label_cases[[case]], row_count)
          columns <- list(x = column_builders[[type]](labels))
          encoded <- core_encode_columns(columns, schema, FALSE)
          expect_identical(
            as.integer(encoded$columns$x),
            replace(match(labels, training_levels, 0L), is.na(labels), NA),
            info = describe_loop_case(row_count)
          )
        }
      }
    )
  }
}

test_that("core_encode_columns() skips columns that need conversion in R", {
  field <- list(type = "category", levels = c("a", "b"))
  columns <- list(
    valid = "b",
    unseen = "c",
    missing = NA_character_,
    number = 1
  )
  encoded <- core_encode_columns(columns, rep(list(field), 4), TRUE)
  expect_identical(encoded$kinds, c("nominal", "", "", ""))
  expect_identical(encoded$columns, replace(columns, "valid", 2L))
})

test_that("decode_column() inverts encode_dataset() for each column type", {
  columns <- list(
    real = c(1.5, NA, 3),
    integer = 1:3,
    flag = c(TRUE, NA, FALSE),
    category = factor(c("b", "a", NA)),
    rank = ordered(c("low", "high", "low"), c("low", "high")),
    day = as.Date("2024-01-01") + 0:2
  )
  schema <- new_schema(columns)
  dataset <- encode_dataset(columns, schema, 3L)
  expect_identical(
    dataset$kinds,
    c("real", "whole", "nominal", "nominal", "ordinal", "whole")
  )
  expect_identical(dataset$level_counts, c(0L, 0L, 2L, 2L, 2L, 0L))
  expect_identical(Map(decode_column, dataset$columns, schema), columns)
})

test_that("match_nearest_levels() rounds ties down; undeclared labels are NA", {
  expect_identical(
    match_nearest_levels(c(letters[1:5], "new"), c("b", "d"), letters[1:5]),
    c(1L, 1L, 1L, 2L, 2L, NA)
  )
})
