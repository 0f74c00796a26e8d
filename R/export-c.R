#' A rule as C
#'
#' Writes a rule as one C99 file, for a service or a device that has no R. Most
#' languages can call C, so this is also the way to Python, Go, Rust or Java.
#' The file needs only the standard library, allocates no memory and keeps no
#' state, so threads can share it.
#'
#' The file has one function, which scores one row:
#'
#' ```c
#' int rosebud_predict(const double *numbers, const char *const *labels,
#'                     double *risks);
#' ```
#'
#' * `numbers` holds the row's predictors other than categories, with `NAN` for
#'   a missing value.
#' * `labels` holds its categories, as UTF-8 text, with `NULL` for a missing
#'   one.
#' * `risks` receives the row's risk, or with several classes the risk of each.
#'
#' The function returns the number of the predicted class, counting from 0, or
#' -1 if a missing offset leaves the row no risk. A comment at the head of the
#' file lists the predictors in order, with their units, and the classes.
#'
#' The results are those of [predict()][predict.rosebud_rule], to about eight
#' decimals or better, with missing values and unseen categories too. Nothing
#' warns of those, so watch for them with [drift()]. Do not compile the file
#' with `-ffast-math`, under which C cannot tell that a number is missing.
#'
#' Every built-in learner can be written, at any size. A learner written in R
#' cannot.
#' @inheritSection as_sql Terms
#' @param rule A `rosebud_rule` object from [fit_balanced()].
#' @param prefix A string with which the file's public names start. Give each
#'   rule its own if one program is to hold several.
#' @inheritParams predict.rosebud_rule
#' @return One string, to be saved with [writeLines()].
#' @seealso [as_sql()], and `vignette("larger")` for a call from Python.
#' @examples
#' rare <- generate_gaussians(500, share = 0.05)
#' rule <- fit_balanced(y ~ ., rare, "boost")
#' file <- tempfile(fileext = ".c")
#' writeLines(as_c(rule), file)
#' writeLines(readLines(file, 25))
#' @export
as_c <- function(rule, prefix = "rosebud", threshold = NULL) {
  rule <- check_rule(rule, allow_multiclass = TRUE)
  is_identifier <- rlang::is_string(prefix) &&
    grepl("\\A[A-Za-z][A-Za-z0-9_]*\\z", prefix, perl = TRUE)
  if (!is_identifier) {
    abort_argument(
      prefix,
      "prefix",
      "a letter and then letters, digits or underscores"
    )
  }
  exported <- catch_export_error(
    export_rule(rule, threshold),
    function(reason) {
      abort_input("This rule cannot be written in C: {reason}.")
    }
  )
  is_label <- vapply(
    exported$columns,
    function(column) isTRUE(column$is_open),
    NA
  )
  # Input and class names, in the index order of the generated function.
  interface <- list(
    numbers = names(rule$blueprint$schema)[!is_label],
    labels = names(rule$blueprint$schema)[is_label],
    classes = as.character(rule$blueprint$classes$values)
  )
  instructions <- get_required_instructions(
    exported$program,
    c(exported$risks, exported$class)
  )
  fragments <- Map(
    function(instruction, name) {
      c_writers[[instruction$type]](instruction, name, interface)
    },
    instructions,
    names(instructions)
  )
  signature <- paste0(
    "int ",
    prefix,
    "_predict(const double *numbers, const char *const *labels, double *risks)"
  )
  lines <- c(
    format_c_header(rule, interface, prefix, signature, threshold),
    sprintf("#include <%s.h>", c("math", "stddef", "stdint", "string")),
    "",
    paste0(signature, ";"),
    "",
    format_c_name_arrays(interface, prefix),
    "",
    read_c_runtime(instructions),
    unlist(lapply(fragments, `[[`, "arrays")),
    "",
    paste(signature, "{"),
    paste0("  ", format_c_body(fragments, exported)),
    "}"
  )
  paste(lines, collapse = "\n")
}

format_c_name_arrays <- function(interface, prefix) {
  format_names <- function(strings, name) {
    format_c_array(
      "char *const",
      name,
      c(format_c_string(strings), "NULL"),
      static = FALSE
    )
  }
  unlist(Map(format_names, interface, paste0(prefix, "_", names(interface))))
}

format_c_body <- function(fragments, exported) {
  risks <- vapply(exported$risks, format_c_expression, "")
  c(
    unlist(lapply(fragments, `[[`, "statements")),
    # Suppress -Wunused-parameter if the rule reads only one of the arrays.
    "(void)numbers;",
    "(void)labels;",
    sprintf("risks[%d] = %s;", seq_along(risks) - 1L, risks),
    sprintf(
      "return isnan(%1$s) ? -1 : (int)%1$s;",
      format_c_expression(exported$class)
    )
  )
}

# Returns the leading comment, which documents the generated function.
format_c_header <- function(rule, interface, prefix, signature, threshold) {
  format_items <- function(index_format, strings, suffixes = "") {
    sprintf(
      paste0("  ", index_format, "  %s%s"),
      seq_along(strings) - 1L,
      format_c_string(strings),
      suffixes
    )
  }
  wrap_text <- function(...) strwrap(paste(...), width = 80 - nchar(" * "))
  output_description <- if (is_multiclass(rule)) {
    paste0(
      "It writes the risk of each class in risks[0] to risks[",
      length(interface$classes) - 1,
      "]."
    )
  } else {
    risk_threshold <- suppressWarnings(resolve_threshold(
      rule,
      new_decision(threshold)
    ))
    paste(
      "It writes the risk of class 1 in risks[0]. A row is in that class if",
      sprintf("its risk is above %.6g.", risk_threshold)
    )
  }
  lines <- c(
    wrap_text(
      "A rule from the R package rosebud, in C99. To score one row, call"
    ),
    "",
    paste0("  ", sub("labels, ", "labels,\n *       ", signature), ";"),
    "",
    wrap_text(
      "with these inputs. A missing number is NAN. A label is UTF-8 text, or",
      "NULL if it is missing."
    ),
    "",
    format_items(
      "numbers[%d]",
      interface$numbers,
      vapply(rule$blueprint$schema[interface$numbers], format_c_units, "")
    ),
    format_items("labels[%d]", interface$labels),
    "",
    wrap_text(
      output_description,
      "It returns the row's class, or -1 if a missing offset leaves it no risk:"
    ),
    "",
    format_items("%d", interface$classes),
    "",
    wrap_text(
      sprintf("The arrays %1$s_numbers, %1$s_labels and %1$s_classes", prefix),
      "have the same names, and end with NULL. The function allocates nothing",
      "and keeps no state, so threads can share it. For a library that other",
      "languages can load, compile it as follows, and never with -ffast-math:"
    ),
    "",
    "  cc -std=c99 -O2 -shared -fPIC rule.c -o rule.so -lm"
  )
  c("/*", trimws(paste(" *", lines), "right"), " */")
}

format_c_units <- function(field) {
  units <- if (!is.null(field$units)) {
    paste(", in", format_c_string(as.character(field$units)))
  }
  switch(
    field$type,
    logical = ", as 0 or 1",
    date = ", in days since 1970-01-01",
    time = ", in seconds since 1970-01-01 UTC",
    units %||% ""
  )
}

# Returns the sources in inst/c/ that `instructions` call. Including any other
# would trigger -Wunused-function.
read_c_runtime <- function(instructions) {
  types <- vapply(instructions, `[[`, "", "type")
  files <- intersect(
    c("steps", "label", "tree", "forest"),
    c(types, if ("tree" %in% types) "steps")
  )
  keys <- as.character(unlist(lapply(instructions, `[[`, "keys")))
  read_source <- function(file) {
    c(readLines(system.file("c", paste0(file, ".c"), package = "rosebud")), "")
  }
  c(
    if ("label" %in% types) {
      c(paste("#define MAX_KEY_BYTES", max(1, nchar(keys, "bytes"))), "")
    },
    unlist(lapply(files, read_source))
  )
}
