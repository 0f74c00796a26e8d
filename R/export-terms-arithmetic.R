# Translates the arithmetic and logical functions in a term. R/export-terms.R
# describes `scope` and the representation of arguments.

# Returns the value of `argument` in the program. Fails unless the function
# `name` operates on the argument's underlying number.
emit_operand <- function(argument, name, scope) {
  values <- if (is_enum(argument)) argument$options else argument$constant
  type <- argument$type %||% if (!is.null(values)) infer_column_type(values)
  supported_types <- c(
    "number",
    "logical",
    # A difference of dates is in days, but one of times has varying units.
    if (name %in% c("-", comparison_operators)) "date",
    if (name %in% numeric_cast_functions) {
      c("date", "time", "duration", "quantity")
    }
  )
  is_supported <- isTRUE(type %in% supported_types) &&
    length(argument$constant) <= 1 &&
    !has_units(values)
  if (!is_supported) {
    abort_untranslatable_term(scope)
  }
  if (is.null(argument$constant)) {
    emit_value(scope$program, argument)
  } else {
    as.double(argument$constant)
  }
}

emit_arithmetic <- function(name, arguments, scope) {
  operands <- lapply(arguments, emit_operand, name, scope)
  if (name %in% numeric_cast_functions && length(operands) == 1) {
    return(new_scalar(operands[[1]]))
  }
  emitter <- arithmetic_emitters[[name]]
  if (is.null(emitter) || !accepts_operands(emitter, operands)) {
    abort_untranslatable_term(scope)
  }
  value <- rlang::exec(emitter, scope, !!!operands)
  is_logical <- name %in% c(comparison_operators, "&", "|", "!")
  new_scalar(value, if (is_logical) "logical" else "number")
}

# Tests whether `operands` match the signature of `emitter`. Only `base` may be
# named: any other named argument, such as `na.rm`, changes R's result.
accepts_operands <- function(emitter, operands) {
  parameters <- formals(emitter)[-1]
  required_count <- sum(vapply(parameters, rlang::is_missing, NA))
  allowed_names <- c("", intersect("base", names(parameters)))
  length(operands) >= required_count &&
    length(operands) <= length(parameters) &&
    all(rlang::names2(operands) %in% allowed_names)
}

# Returns an emitter with the arity of the operation `name`.
new_operation_emitter <- function(name) {
  force(name)
  switch(
    length(all.vars(formula_operations[[name]])),
    function(scope, x) emit_operation(scope$program, name, x),
    function(scope, x, y) emit_operation(scope$program, name, x, y),
    function(scope, x, y, z) emit_operation(scope$program, name, x, y, z)
  )
}

emit_addition <- function(scope, x, y = NULL) {
  if (is.null(y)) x else emit_operation(scope$program, "+", x, y)
}

emit_subtraction <- function(scope, x, y = NULL) {
  emit_negation <- function(value) {
    if (is.name(value)) {
      emit_operation(scope$program, "negative", value)
    } else {
      -value
    }
  }
  if (is.null(y)) {
    emit_negation(x)
  } else {
    emit_operation(scope$program, "+", x, emit_negation(y))
  }
}

emit_power <- function(scope, x, exponent) {
  if (is.name(exponent) || !isTRUE(is.finite(exponent) && exponent != 0)) {
    abort_untranslatable_term(scope)
  }
  code <- if (exponent == 2) {
    call("*", x, x)
  } else {
    is_in_domain <- if (exponent == round(exponent)) TRUE else call(">", x, 0)
    bquote(case_when(
      .(x) == 0 ~ .(0^exponent),
      .(is_in_domain) ~ pow(.(x), .(exponent))
    ))
  }
  emit_formula(scope$program, guard_non_finite(x, code, c(-Inf, Inf)^exponent))
}

emit_logarithm <- function(scope, x, base = NULL) {
  if (is.null(base)) {
    return(emit_operation(scope$program, "log", x))
  }
  if (is.name(base) || !isTRUE(base > 1)) {
    abort_untranslatable_term(scope)
  }
  code <- bquote(case_when(
    .(x) >= Inf ~ Inf,
    .(x) > 0 ~ log(.(x)) / .(log(base)),
    .(x) == 0 ~ -Inf
  ))
  emit_formula(
    scope$program,
    code,
    operand = x,
    increasing_function = function(x) log(x, base)
  )
}

arithmetic_emitters <- c(
  lapply(
    rlang::set_names(c(
      c("/", "abs", "sqrt", "exp", "expm1", "log1p", "plogis", "qlogis"),
      c("pmin", "pmax", "ifelse", "&", "|", "!", comparison_operators)
    )),
    new_operation_emitter
  ),
  `+` = emit_addition,
  `-` = emit_subtraction,
  `*` = function(scope, x, y) emit_operation(scope$program, "times", x, y, NA),
  `^` = emit_power,
  log = emit_logarithm,
  log2 = function(scope, x) emit_logarithm(scope, x, 2),
  log10 = function(scope, x) emit_logarithm(scope, x, 10)
)
