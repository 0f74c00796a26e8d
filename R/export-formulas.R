# A formula is an expression in a subset of R that every target supports:
#   + - * /  < <= == >= >  & |  is.na()   abs() sqrt() pow()
#   exp() expm1() log() log1p()
#   case_when(condition ~ value, ...), which is missing if no condition is true
# A comparison with a missing value is false.
#
# Databases raise an error for log(0) and 1 / 0, and some lack infinity, which
# `sql_infinity` then represents. Each operation therefore states R's result for
# those inputs explicitly.

comparison_operators <- c("<", "<=", ">", ">=", "==", "!=")

# Templates in the operands `x`, `y` and `z`. exp() overflows above 709.78 and
# underflows below -708, and either is an error in some databases.
formula_operations <- alist(
  negative = -x,
  abs = abs(x),
  sqrt = case_when(x >= Inf ~ Inf, x >= 0 ~ sqrt(x)),
  exp = case_when(x > 709.78 ~ Inf, x < -708 ~ 0, TRUE ~ exp(x)),
  expm1 = case_when(x > 709.78 ~ Inf, x < -708 ~ -1, TRUE ~ expm1(x)),
  log = case_when(x >= Inf ~ Inf, x > 0 ~ log(x), x == 0 ~ -Inf),
  log1p = case_when(x >= Inf ~ Inf, x > -1 ~ log1p(x), x == -1 ~ -Inf),
  plogis = case_when(x < -700 ~ 0, x > 700 ~ 1, TRUE ~ 1 / (1 + exp(-x))),
  qlogis = case_when(
    x > 0 & x < 1 ~ log(x / (1 - x)),
    x == 0 ~ -Inf,
    x == 1 ~ Inf
  ),
  `+` = case_when(
    abs(x) < Inf & abs(y) < Inf ~ x + y,
    abs(y) < Inf ~ x,
    abs(x) < Inf ~ y,
    x > 0 & y > 0 | x < 0 & y < 0 ~ x
  ),
  # `z` is the result of 0 * Inf.
  times = case_when(
    abs(x) < Inf & abs(y) < Inf ~ x * y,
    is.na(x) | is.na(y) ~ NA,
    x == 0 | y == 0 ~ z,
    x > 0 & y > 0 | x < 0 & y < 0 ~ Inf,
    TRUE ~ -Inf
  ),
  `/` = case_when(
    is.na(x) | is.na(y) | x == 0 & y == 0 ~ NA,
    abs(y) >= Inf ~ case_when(abs(x) < Inf ~ 0),
    abs(x) < Inf & abs(y) > 0 ~ x / y,
    x > 0 & y >= 0 | x < 0 & y < 0 ~ Inf,
    TRUE ~ -Inf
  ),
  pmin = case_when(x <= y ~ x, x > y ~ y),
  pmax = case_when(x >= y ~ x, x < y ~ y),
  ifelse = case_when(x == 0 ~ z, abs(x) > 0 ~ y),
  `<` = case_when(x < y ~ 1, x >= y ~ 0),
  `<=` = case_when(x <= y ~ 1, x > y ~ 0),
  `>` = case_when(x > y ~ 1, x <= y ~ 0),
  `>=` = case_when(x >= y ~ 1, x < y ~ 0),
  `==` = case_when(x == y ~ 1, x < y | x > y ~ 0),
  `!=` = case_when(x == y ~ 0, x < y | x > y ~ 1),
  `!` = case_when(x == 0 ~ 1, abs(x) > 0 ~ 0),
  `&` = case_when(x == 0 | y == 0 ~ 0, abs(x) > 0 & abs(y) > 0 ~ 1),
  `|` = case_when(abs(x) > 0 | abs(y) > 0 ~ 1, x == 0 & y == 0 ~ 0),
  # Must match soft_clip() in the C++ core.
  soften = case_when(
    abs(x) <= 20 ~ x,
    x > 0 ~ 20 + log1p(x - 20),
    TRUE ~ -20 - log1p(-x - 20)
  )
)

expand_operation <- function(name, x, y = NULL, z = NULL) {
  do.call(
    substitute,
    list(formula_operations[[name]], list(x = x, y = y, z = z))
  )
}

emit_operation <- function(program, name, x, y = NULL, z = NULL) {
  producer <- get_instruction(program, x)
  if (name == "plogis" && identical(producer$opcode, "qlogis")) {
    return(producer$operand)
  }
  emit_formula(
    program,
    expand_operation(name, x, y, z),
    opcode = name,
    operand = x,
    increasing_function = if (name %in% c("exp", "expm1", "log", "log1p")) name
  )
}

# Returns code that evaluates `finite_code` if `x` is finite. `limits` has the
# two results for -Inf and Inf.
guard_non_finite <- function(x, finite_code, limits, if_missing = NA) {
  bquote(case_when(
    abs(.(x)) < Inf ~ .(finite_code),
    .(x) < 0 ~ .(limits[[1]]),
    .(x) > 0 ~ .(limits[[2]]),
    TRUE ~ .(if_missing)
  ))
}

# `pieces` has one expression for each of the length(edges) + 1 intervals.
build_piecewise_code <- function(x, edges, pieces) {
  conditions <- lapply(edges, function(edge) call("<", x, edge))
  cases <- Map(call, "~", c(conditions, TRUE), pieces, USE.NAMES = FALSE)
  as.call(c(as.name("case_when"), cases))
}

# Translates `code` to a string. `language` has sprintf() formats for `&`, `|`,
# is.na() and the math functions, and three functions: `number` formats a
# constant, `name` formats a reference to an instruction, and `case` has the
# signature of build_sql_case().
write_formula <- function(code, language) {
  if (is.name(code)) {
    return(language$name(as.character(code)))
  }
  if (!is.call(code)) {
    return(language$number(as.double(code)))
  }
  write_all <- function(expressions) {
    vapply(expressions, write_formula, "", language)
  }
  name <- as.character(code[[1]])
  arguments <- as.list(code)[-1]
  if (name == "case_when") {
    conditions <- lapply(arguments, `[[`, 2)
    values <- lapply(arguments, `[[`, 3)
    case_count <- length(arguments)
    if (!isTRUE(conditions[[case_count]])) {
      values <- c(values, NA)
      case_count <- case_count + 1
    }
    when <- write_all(conditions[seq_len(case_count - 1)])
    then <- write_all(values[-case_count])
    return(language$case(when, then, write_all(values[case_count])))
  }
  arguments <- write_all(arguments)
  if (!is.null(language[[name]])) {
    do.call(sprintf, as.list(c(language[[name]], arguments)))
  } else if (name == "(") {
    arguments
  } else if (length(arguments) == 1) {
    paste0("(", name, arguments, ")")
  } else {
    paste0("(", arguments[[1]], " ", name, " ", arguments[[2]], ")")
  }
}
