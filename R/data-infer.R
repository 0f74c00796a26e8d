# Infers how to read the predictors of a rule, before they are encoded. A
# decision is a line of text for the user. See ?`rosebud-input`.

# No inference is made from fewer rows with an observed response.
min_inference_rows <- 50

# A short sequence of integers is as likely to be a design variable.
min_row_number_rows <- 100

# Returns `input` with converted columns and the same rows, and with:
#   excluded_columns  the columns that `.` must not include
#   value_labels      by column, the codes of a fully labelled predictor
#   decisions         the lines that describe the inferences
infer_predictors <- function(input, needs) {
  formula <- input$formula
  predictors <- read_formula(formula, input$data)$predictors
  input$data <- clear_blank_responses(input$data, formula)
  response <- if (is.name(formula[[2]])) compute_response(formula, input$data)
  input$positive <- match_value_label(input$positive, response)
  rows <- if (is.atomic(response) && is.null(dim(response))) {
    if (anyNA(response)) which(!is.na(response))
  }
  if (length(rows %||% seq_len(nrow(input$data))) < min_inference_rows) {
    return(input)
  }
  candidates <- setdiff(predictors, find_term_arguments(formula[[3]]))
  inferences <- Map(
    infer_column,
    .subset(input$data, candidates),
    candidates,
    !candidates %in% all.vars(formula),
    MoreArgs = list(rows = rows, needs = needs)
  )
  inferences <- inferences[lengths(inferences) > 0]
  is_excluded <- vapply(inferences, function(x) isTRUE(x$is_excluded), NA)
  if (sum(is_excluded) == length(predictors)) {
    return(input)
  }
  get_fields <- function(field) {
    Filter(Negate(is.null), lapply(inferences, `[[`, field))
  }
  converted <- get_fields("column")
  if (length(converted) > 0) {
    columns <- replace(.subset(input$data, TRUE), names(converted), converted)
    input$data <- vctrs::new_data_frame(columns, n = nrow(input$data))
  }
  input$excluded_columns <- names(inferences)[is_excluded]
  input$value_labels <- get_fields("value_labels")
  input$decisions <- format_decisions(unlist(get_fields("decision")))
  input
}

# A spreadsheet saves an unused row as empty fields. Such a row gets a missing
# response, so that it is dropped and the row indices stay those of `data`.
clear_blank_responses <- function(data, formula) {
  name <- get_response_name(formula)
  response <- .subset2(data, name)
  if (!is.character(response) && !is.factor(response)) {
    return(data)
  }
  labels <- as.character(unique(response))
  blank_labels <- labels[!is.na(labels) & is_blank_text(labels)]
  rows <- if (length(blank_labels) > 0) {
    find_blank_rows(data, which(response %in% blank_labels))
  }
  if (length(rows) == 0) {
    return(data)
  }
  response[rows] <- NA
  if (is.factor(response) && !any(response %in% blank_labels)) {
    levels(response)[levels(response) %in% blank_labels] <- NA
  }
  columns <- replace(.subset(data, TRUE), name, list(response))
  vctrs::new_data_frame(columns, n = nrow(data))
}

# Returns those of the indices `rows` at which every column is blank.
find_blank_rows <- function(data, rows) {
  for (column in .subset(data, TRUE)) {
    if (is.atomic(column) && is.null(dim(column))) {
      rows <- rows[is_blank_text(as.character(column[rows]))]
    }
  }
  rows
}

is_blank_text <- function(text) {
  is.na(text) | !grepl("\\S", text, useBytes = TRUE)
}

get_value_labels <- function(column) {
  if (inherits(column, "haven_labelled")) attr(column, "labels", exact = TRUE)
}

# Returns the code of `response` that is labelled `positive`, or `positive`.
match_value_label <- function(positive, response) {
  codes <- get_value_labels(response)
  is_label <- rlang::is_string(positive, names(codes) %||% character()) &&
    !positive %in% codes
  if (is_label) codes[[positive]] else positive
}

# Returns the variables that the right-hand side `expression` passes to a
# function. A term receives such a column unconverted.
find_term_arguments <- function(expression) {
  operators <- c("+", "-", "*", ":", "/", "^", "(", "%in%")
  pending <- list(expression)
  variables <- character()
  while (length(pending) > 0) {
    node <- pending[[1]]
    pending <- pending[-1]
    if (is.call(node) && rlang::is_call(node, operators)) {
      pending <- c(rev(as.list(node)[-1]), pending)
    } else if (is.call(node)) {
      variables <- c(variables, all.vars(node))
    }
  }
  variables
}

# Returns NULL, or a list of the `decision` and any of `column` (the converted
# values), `is_excluded` and `value_labels`. `rows` indexes the training rows,
# or is NULL for all. `is_implicit` is TRUE if only `.` selects the column.
infer_column <- function(column, name, is_implicit, rows, needs) {
  if (!is.atomic(column) || !is.null(dim(column))) {
    return(NULL)
  }
  load_class_package(column)
  values <- if (is.null(rows)) column else column[rows]
  if (is_empty_column(values)) {
    if (is_implicit) new_exclusion("Excluded, since every value is missing")
  } else if (!is.null(get_value_labels(column))) {
    infer_labelled_column(column, name)
  } else if (is.object(column)) {
    NULL
  } else if (is.character(column)) {
    infer_text_column(column, values, name, is_implicit, needs)
  } else if (is_implicit && is_row_number(values)) {
    new_exclusion(identifier_decision)
  }
}

identifier_decision <-
  "Excluded as an identifier (name it in the formula to keep it)"

new_exclusion <- function(decision) {
  list(decision = decision, is_excluded = TRUE)
}

is_empty_column <- function(values) {
  if (is.character(values) && !is.object(values)) {
    values[[1]] %in% c(NA, "") && all(values %in% c(NA, ""))
  } else {
    is.na(values[1]) && all(is.na(values))
  }
}

# Whether `values` are integers without duplicates, although independent draws
# from their range would be expected to have at least 10 equal pairs.
is_row_number <- function(values) {
  row_count <- length(values)
  if (!is.numeric(values) || row_count < min_row_number_rows) {
    return(FALSE)
  }
  is_distinct_integers <- function(x) {
    all(is.finite(x)) && all(x == trunc(x)) && anyDuplicated.default(x) == 0
  }
  is_distinct_integers(values[seq_len(min_row_number_rows)]) &&
    is_distinct_integers(values) &&
    choose(row_count, 2) >= 10 * (diff(as.double(range(values))) + 1)
}

infer_labelled_column <- function(column, name) {
  codes <- get_value_labels(column)
  codes <- codes[!is.na(codes)]
  values <- read_column(column, name)
  observed <- sort(unique(values))
  if (all(observed %in% codes)) {
    list(
      decision = "Read as categories, since every value has a label",
      column = factor(match(values, observed), labels = format_codes(observed)),
      value_labels = rlang::set_names(format_codes(codes), names(codes))
    )
  } else if (is.numeric(values) && any(observed %in% codes)) {
    list(
      decision = paste0(
        "Read as numbers, including the codes labelled ",
        describe_texts(names(codes)[codes %in% observed]),
        " (replace those that mean a missing value with NA)"
      )
    )
  }
}

format_codes <- function(codes) {
  if (is.character(codes)) {
    return(unname(codes))
  }
  vapply(unname(codes), format, "", scientific = FALSE, digits = 15)
}

# `values` are the training rows of `column`.
infer_text_column <- function(column, values, name, is_implicit, needs) {
  labels <- unique(column)
  labels <- labels[!is.na(labels)]
  if (!all(validEnc(labels) & Encoding(labels) != "bytes")) {
    return(NULL)
  }
  text <- setdiff(trimws(labels), "")
  field <- infer_text_field(text)
  if (!is.null(field)) {
    return(list(
      decision = paste0("Parsed from text as ", field$type, "s"),
      column = parse_column(column, field, name)
    ))
  }
  format_problem <- find_format_problem(text)
  if (!is.null(format_problem)) {
    return(list(decision = format_problem))
  }
  if (is_implicit && is_text_identifier(values, name, needs)) {
    return(new_exclusion("Excluded as an identifier or as unique text"))
  }
  if (is_free_text(text, length(values))) {
    return(list(
      decision = "Free text, read as categories (derive predictors from it)"
    ))
  }
  merge_label_variants(column, labels)
}

# Numbers that are text because of a few words are an error, not an identifier.
is_text_identifier <- function(values, name, needs) {
  levels <- setdiff(values, NA)
  is_identifier <- length(levels) >= 10 &&
    is_identifier_column(values, levels, needs$all_ensembles)
  if (is_identifier) {
    check_numeric_text(levels, name, is_text = TRUE)
  }
  is_identifier
}

# Returns the schema field as which all of the distinct strings `text` parse, or
# NULL.
infer_text_field <- function(text) {
  if (length(text) == 0) {
    return(NULL)
  }
  if (is_decimal_text(text[[1]]) && is_decimal_text(text)) {
    # Digits alone, a leading zero, or both "1.1" and "1.10" indicate codes.
    is_code <- !any(grepl(".", text, fixed = TRUE)) ||
      any(grepl("^0[0-9]", text)) ||
      vctrs::vec_unique_count(parse_numbers(text)) < 0.95 * length(text)
    if (!is_code) list(type = "number")
  } else if (!is.na(parse_times(text[[1]], "UTC"))) {
    if (!anyNA(parse_dates(text))) {
      list(type = "date")
    } else if (!anyNA(parse_times(text, "UTC"))) {
      list(type = "time", zone = "UTC")
    }
  }
}

is_decimal_text <- function(text) {
  all(grepl("^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$", text))
}

# Returns the decision for distinct strings `text` that are dates or quantities
# with no unique reading, or NULL.
find_format_problem <- function(text) {
  if (length(text) < 10) {
    return(NULL)
  }
  text <- enc2utf8(utils::head(text, 1000))
  is_format <- function(pattern) mean(grepl(pattern, text, perl = TRUE)) >= 0.9
  date_pattern <-
    "^\\d{1,4}([-/. ])(\\d\\d?|\\p{L}{3,9})\\1(\\d\\d?|\\d{4})([ T]|$)"
  quantity_pattern <-
    "^[-+(\\p{Sc}\\h]*\\d[\\d.,\\h]*[\\p{L}\\p{Sc}\\p{So}%/]{0,8}\\)?$"
  if (is_format(date_pattern)) {
    "Dates not all in ISO 8601, read as categories (convert with as.Date())"
  } else if (
    is_format(quantity_pattern) &&
      mean(grepl("^[0-9]+$", text)) < 0.9 &&
      !any(grepl("^0[0-9]", text)) &&
      vctrs::vec_unique_count(gsub("[-0-9., ]", "", text)) <= 5
  ) {
    "Formatted numbers, read as categories (convert them to numbers)"
  }
}

# Whether the distinct strings `text` are mostly sentences that seldom repeat.
is_free_text <- function(text, row_count) {
  length(text) >= max(20, row_count / 5) &&
    mean(grepl("\\S+\\s+\\S+\\s+\\S", utils::head(text, 1000))) > 0.5
}

# Gives `labels` that differ only in case or surrounding space their most
# frequent spelling. predict() matches the other spellings to that one.
merge_label_variants <- function(column, labels) {
  keys <- normalize_labels(labels)
  if (anyDuplicated(keys) == 0 || has_case_sensitive_codes(labels)) {
    return(NULL)
  }
  label_indices <- match(column, labels)
  counts <- tabulate(label_indices, length(labels))
  ranking <- order(-counts, enc2utf8(labels), method = "radix")
  spellings <- labels[ranking][match(keys, keys[ranking])]
  list(
    decision = "Merged labels that differ only in case or surrounding space",
    column = spellings[label_indices]
  )
}

# Case is significant if the labels that differ only in case include mixed case
# such as "aB", letters with digits, or single letters.
has_case_sensitive_codes <- function(labels) {
  labels <- unique(trimws(labels, whitespace = "[\\h\\v]"))
  variants <- enc2utf8(labels[vctrs::vec_duplicate_detect(tolower(labels))])
  code_pattern <- "^(\\p{Ll}+\\p{Lu}|\\p{L}{1,2}\\d)\\S*$"
  any(grepl(code_pattern, variants, perl = TRUE)) || any(nchar(variants) == 1)
}

# Returns one line for each distinct element of `decisions`, which is named by
# column.
format_decisions <- function(decisions) {
  if (length(decisions) > 0) {
    columns <- split(names(decisions), factor(decisions, unique(decisions)))
    listings <- vapply(columns, describe_texts, "", max_count = 10)
    paste0(names(columns), ": ", listings, ".")
  }
}

# Stores the results of infer_predictors() and screen_predictors() in
# `blueprint`, and lists the decisions in one message.
record_input_decisions <- function(blueprint, input, notes) {
  for (name in intersect(names(input$value_labels), names(blueprint$schema))) {
    blueprint$schema[[name]]$value_labels <- input$value_labels[[name]]
  }
  decisions <- c(input$decisions, notes)
  if (length(decisions) > 0) {
    blueprint$decisions <- decisions
    bullets <- paste0("{decisions[[", seq_along(decisions), "]]}")
    cli::cli_inform(
      c("How the predictors were read:", rlang::set_names(bullets, "*")),
      class = "rosebud_input_decisions"
    )
  }
  blueprint
}

describe_input_decisions <- function(blueprint) {
  blueprint$decisions %||% character()
}
