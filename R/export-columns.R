# Represents a rule's input columns in a program. Until a model reads it, a
# column or term is one of:
#   a scalar  with its `value` in the program, and its column `type` in R
#   an enum   with an R vector of `options`, and a zero-based `index` in the
#             program, which is missing for the last option. If `is_open`, the
#             first option represents every unlisted value
# R code is evaluated directly on the options, so it needs no translation.

new_scalar <- function(value, type = "number", storage = NULL) {
  list(value = value, type = type, storage = storage)
}

new_enum <- function(index, options, is_open = FALSE) {
  list(index = index, options = options, is_open = is_open)
}

is_enum <- function(x) {
  !is.null(x$index)
}

# `x` must be an enum or a logical scalar.
as_enum <- function(x) {
  if (is_enum(x)) x else new_enum(x$value, c(FALSE, TRUE, NA))
}

map_enum_options <- function(enum, fn, ...) {
  enum$options <- fn(enum$options, ...)
  enum
}

# Returns the numeric value in the program of the scalar or enum `x`.
emit_value <- function(program, x) {
  if (is_enum(x)) {
    emit_lookup(program, x$index, unclass(x$options))
  } else {
    x$value
  }
}

# Returns a scalar or enum for each predictor, encoded as for `newdata`.
emit_columns <- function(program, rule) {
  emit_column <- function(field, name) {
    if (field$type %in% c("category", "ordered", "text")) {
      term_strings <- collect_term_strings(rule, name)
      return(emit_label_column(program, name, field, term_strings))
    }
    value <- emit_instruction(
      program,
      "column",
      NULL,
      name = name,
      field = field
    )
    if (field$type == "logical") {
      return(new_enum(value, encode_column(c(FALSE, TRUE, NA), field, name)))
    }
    is_quantity <- field$type == "number" && !is.null(field$units)
    type <- if (is_quantity) "quantity" else field$type
    new_scalar(value, type, field$storage)
  }
  Map(emit_column, rule$blueprint$schema, names(rule$blueprint$schema))
}

# Must match match_label_spellings(). `term_strings` has the strings with which
# the formula's terms compare the column.
emit_label_column <- function(program, name, field, term_strings) {
  training_labels <- get_training_labels(field)
  labels <- unique(c(training_labels, levels(field$prototype), term_strings))
  labels <- enc2utf8(as.character(labels[!is.na(labels)]))
  if (!all(validUTF8(labels))) {
    abort_export("column {.val {name}} has a label that is not valid UTF-8")
  }
  normalized <- normalize_labels(training_labels)
  keys <- unique(c(normalized, if (!is.null(training_labels)) ""))
  key_indices <- match(
    match_label_spellings(keys, training_labels),
    labels,
    nomatch = 0
  )
  # Labels that share a normalized form are matched only exactly.
  key_indices[keys %in% normalized[duplicated(normalized)]] <- 0
  key_indices[keys == "" & key_indices == 0] <- NA
  is_mapped <- !key_indices %in% 0
  index <- emit_instruction(
    program,
    "label",
    NULL,
    name = name,
    labels = labels,
    keys = enc2utf8(keys[is_mapped]),
    key_indices = key_indices[is_mapped]
  )
  unseen_label <- make_unique_name("other", normalize_labels(labels))
  options <- conform_column(c(unseen_label, labels, NA), field, name)
  new_enum(index, encode_column(options, field, name), is_open = TRUE)
}

# The whitespace characters that normalize_labels() trims.
label_whitespace <- intToUtf8(
  c(
    9:13,
    32,
    0x85,
    0xa0,
    0x1680,
    0x180e,
    0x2000:0x200a,
    0x2028,
    0x2029,
    0x202f,
    0x205f,
    0x3000
  ),
  multiple = TRUE
)

# Returns the non-ASCII uppercase characters (`from`) whose lowercase forms
# (`to`) occur in `keys`.
get_case_mappings <- function(keys) {
  # These ranges contain every non-ASCII uppercase character.
  code_points <- c(
    0x80:0xd7ff,
    0xff21:0xff3a,
    0x10400:0x118bf,
    0x16e40:0x16e5f,
    0x1e900:0x1e921
  )
  lowercase <- utf8ToInt(tolower(intToUtf8(code_points)))
  is_required <- lowercase != code_points &
    lowercase %in% utf8ToInt(paste(keys, collapse = ""))
  list(
    from = intToUtf8(code_points[is_required], multiple = TRUE),
    to = intToUtf8(lowercase[is_required], multiple = TRUE)
  )
}
