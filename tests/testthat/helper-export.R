# Compiles as_c(rule) with warnings as errors, and runs it on `data`. Returns
# the columns that augment() would add, except `.score`.
augment_in_c <- function(rule, data, threshold = NULL, flags = "-O0") {
  executable <- compile_c(c(as_c(rule, threshold = threshold), c_driver), flags)
  types <- vapply(rule$blueprint$schema, `[[`, "", "type")
  is_label <- types %in% c("category", "ordered", "text")
  numbers <- lapply(data[names(types)[!is_label]], function(x) {
    replace(sprintf("%.17g", as.double(x)), is.na(x), "nan")
  })
  # A label is serialized as its length (-1 if missing), then its bytes.
  labels <- lapply(data[names(types)[is_label]], function(x) {
    vapply(enc2utf8(as.character(x)), FUN.VALUE = "", function(text) {
      bytes <- as.integer(charToRaw(text))
      if (is.na(text)) "-1" else paste(c(length(bytes), bytes), collapse = " ")
    })
  })
  input <- do.call(paste, unname(c(list(seq_len(nrow(data))), numbers, labels)))
  output <- utils::read.table(
    text = system2(executable, input = input, stdout = TRUE)
  )
  scored <- output[-1]
  names(scored) <- if (ncol(scored) == 1) {
    ".risk"
  } else {
    paste0(".risk_", rule$blueprint$classes$values)
  }
  scored$.class <- rule$blueprint$classes$values[replace(
    output[[1]] + 1,
    output[[1]] < 0,
    NA
  )]
  scored
}

c_driver <- r"(
#include <stdio.h>
int main(void) {
  static char buffers[50][200];
  const char *labels[50];
  double numbers[50], risks[50];
  int row, size, byte;
  while (scanf("%d", &row) == 1) {
    for (int j = 0; rosebud_numbers[j]; ++j)
      if (scanf("%lf", &numbers[j]) != 1) return 1;
    for (int j = 0; rosebud_labels[j]; ++j) {
      if (scanf("%d", &size) != 1) return 1;
      for (int i = 0; i < size; ++i) {
        if (scanf("%d", &byte) != 1) return 1;
        buffers[j][i] = (char)byte;
      }
      buffers[j][size < 0 ? 0 : size] = '\0';
      labels[j] = size < 0 ? NULL : buffers[j];
    }
    printf("%d", rosebud_predict(numbers, labels, risks));
    for (int k = 0; rosebud_classes[k]; ++k)
      if (k == 0 || sizeof rosebud_classes > 3 * sizeof *rosebud_classes)
        printf(" %.17g", risks[k]);
    printf("\n");
  }
  return 0;
})"

# Returns the path of the executable. `lines` and each of `extra_sources`
# are separate translation units.
compile_c <- function(lines, flags = "-O0", extra_sources = character()) {
  r_executable <- file.path(R.home("bin"), "R")
  config <- suppressWarnings(system2(
    r_executable,
    c("CMD", "config", "CC"),
    stdout = TRUE
  ))
  compiler <- strsplit(config[[1]], " ")[[1]]
  testthat::skip_if(!nzchar(Sys.which(compiler[[1]])), "no C compiler")
  sources <- vapply(
    c(list(lines), extra_sources),
    FUN.VALUE = "",
    function(text) {
      file <- tempfile(fileext = ".c")
      writeLines(text, file)
      file
    }
  )
  executable <- tempfile(fileext = ".exe")
  warning_flags <- c(
    "-Wall",
    "-Wextra",
    "-Wpedantic",
    "-Wshadow",
    "-Wconversion",
    "-Werror"
  )
  arguments <- c(
    "-std=c99",
    warning_flags,
    flags,
    shQuote(sources),
    "-o",
    shQuote(executable),
    "-lm"
  )
  compiler_output <- suppressWarnings(system2(
    compiler[[1]],
    c(compiler[-1], arguments),
    stdout = TRUE,
    stderr = TRUE
  ))
  if (!file.exists(executable)) {
    stop(paste(utils::head(compiler_output, 10), collapse = "\n"))
  }
  executable
}

# `scored` has some or all of the columns that augment() adds to `data`.
expect_same_results <- function(
  scored,
  rule,
  data,
  threshold = NULL,
  label = ""
) {
  expected <- suppressWarnings(augment(rule, data, threshold))
  risk_columns <- grep("^[.](risk|score)", names(scored), value = TRUE)
  differences <- abs(
    as.matrix(scored[risk_columns]) - as.matrix(expected[risk_columns])
  )
  is_mismatch <- rowSums(is.na(differences) | differences > 1e-8) > 0
  if (!is.null(scored[[".class"]])) {
    classes <- as.vector(expected$.class)
    is_mismatch <- is_mismatch |
      !(as.vector(scored$.class) == classes) %in% TRUE
  }
  testthat::expect(
    length(differences) > 0 && !any(is_mismatch),
    paste(
      label,
      "differs from R by",
      max(differences),
      "in rows",
      toString(which(is_mismatch), 60)
    )
  )
}

# Scores the lazy `table`, and returns the result sorted by `id`.
augment_in_engine <- function(rule, table, ...) {
  scored <- dplyr::collect(suppressWarnings(augment(rule, table, ...)))
  scored[order(scored$id), ]
}

# Training data for the tests of formula terms.
generate_export_data <- function(row_count = 500) {
  data <- data.frame(
    x = rnorm(row_count),
    count = rpois(row_count, 6),
    tenths = sample(4, row_count, TRUE) * 0.1,
    shop = sample(c("Ab", "cd", "ef"), row_count, TRUE),
    moment = .POSIXct(runif(row_count, 0, 1e6), "UTC")
  )
  data$y <- runif(row_count) <
    plogis(data$x + data$count %% 2 * 2 + 5 * data$tenths - 4)
  data
}

# Expects the C for a logistic regression to match augment() on `newdata`.
expect_formula_exports <- function(formula, data, newdata = data) {
  rule <- suppressMessages(fit_balanced(formula, data, "logit"))
  expect_same_results(augment_in_c(rule, newdata), rule, newdata)
}

# Expects as_c() to reject the only term of `formula`, and to name it.
expect_untranslatable_term <- function(formula, data) {
  rule <- fit_balanced(formula, data, "logit")
  error <- expect_input_error(as_c(rule), "no\\s+translation")
  testthat::expect_match(
    gsub("\\s+", " ", conditionMessage(error)),
    deparse1(formula[[3]]),
    fixed = TRUE
  )
}

# Appends an instruction that reads the numeric column `name`.
emit_test_column <- function(program, name = "x") {
  field <- list(type = "number")
  emit_instruction(program, "column", NULL, name = name, field = field)
}

# An engine with minimal SQL syntax and no connection. `...` overrides fields.
new_mock_engine <- function(...) {
  defaults <- list(
    prefix = "t_",
    source = "input",
    double = "%s",
    literal = "%s",
    edge = "%s",
    nests = FALSE,
    most_columns = Inf,
    read = function(engine, column) column$name
  )
  utils::modifyList(defaults, list(...))
}
