# Formats strings, numbers, formulas and arrays as C source.

# Escapes in octal every byte that could end a string or a comment, or form a
# trigraph.
format_c_string <- function(strings) {
  encodings <- sprintf("\\%03o", 1:255)
  printable_ascii <- 32:126
  safe_bytes <- setdiff(printable_ascii, utf8ToInt("\"\\*?"))
  encodings[safe_bytes] <- intToUtf8(safe_bytes, multiple = TRUE)
  quote_string <- function(string) {
    bytes <- as.integer(charToRaw(string))
    paste0('"', paste(encodings[bytes], collapse = ""), '"')
  }
  vapply(enc2utf8(strings), quote_string, "", USE.NAMES = FALSE)
}

# 17 significant digits reproduce any double exactly.
format_c_double <- function(x) {
  literals <- sub("^(-?[0-9]+)$", "\\1.0", sprintf("%.17g", x))
  replace(sub("Inf", "HUGE_VAL", literals), is.na(x), "NAN")
}

# The `language` argument of write_formula() for C.
c_language <- list(
  `&` = "(%s && %s)",
  `|` = "(%s || %s)",
  is.na = "isnan(%s)",
  abs = "fabs(%s)",
  sqrt = "sqrt(%s)",
  pow = "pow(%s, %s)",
  exp = "exp(%s)",
  expm1 = "expm1(%s)",
  log = "log(%s)",
  log1p = "log1p(%s)",
  name = identity,
  number = function(x) sub("^(-.*)", "(\\1)", format_c_double(x)),
  case = function(when, then, otherwise) {
    branches <- paste(when, "?", then, ": ", collapse = "", recycle0 = TRUE)
    paste0("(", branches, otherwise, ")")
  }
)

format_c_expression <- function(code) {
  write_formula(code, c_language)
}

# Approximate number of characters in one line of an array initializer.
c_array_line_width <- 60

# Returns the lines of an array definition. C99 forbids empty arrays, so
# `placeholder` is the only element if `elements` is empty.
format_c_array <- function(
  type,
  name,
  elements,
  placeholder = "0",
  static = TRUE
) {
  elements <- paste0(if (length(elements) > 0) elements else placeholder, ",")
  line_indices <- cumsum(nchar(elements) + 1) %/% c_array_line_width
  lines <- vapply(split(elements, line_indices), paste, "", collapse = " ")
  declaration <- sprintf(
    "%sconst %s %s[] = {",
    if (static) "static " else "",
    type,
    name
  )
  c(declaration, paste0("  ", lines), "};")
}

# Returns struct initializers, vectorized over the fields in `...`. Numeric
# fields are formatted as integers.
format_c_structs <- function(...) {
  fields <- lapply(list(...), function(field) {
    if (is.numeric(field)) sprintf("%.0f", field) else field
  })
  paste0(
    "{",
    do.call(paste, c(fields, sep = ", ", recycle0 = TRUE)),
    "}",
    recycle0 = TRUE
  )
}
