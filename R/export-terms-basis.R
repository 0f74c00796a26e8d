# Translates scale(), poly(), ns() and bs(). Each emitter takes the `scope` of
# R/export-terms.R, the input value `x`, the call's other `arguments`, and
# `evaluate_basis`, which evaluates the call on a numeric vector. It returns the
# value of each basis column.

# Returns a scalar if the basis has one column, and otherwise a `basis`.
emit_basis <- function(name, code, input, constants, scope) {
  x <- emit_operand(input, name, scope)
  evaluate_basis <- function(points) {
    code[[2]] <- points
    try_term(code, list(), environment(scope$rule$blueprint$formula))
  }
  values <- basis_emitters[[name]](scope, x, constants, evaluate_basis)
  columns <- lapply(values, new_scalar)
  if (length(columns) == 1) columns[[1]] else list(basis = columns)
}

emit_scale <- function(scope, x, arguments, evaluate_basis) {
  center <- arguments[["center"]]
  scale <- arguments[["scale"]]
  if (isTRUE(center) || isTRUE(scale) || is.null(center %||% scale)) {
    abort_untranslatable_term(scope)
  }
  # makepredictcall() omits `center` or `scale` if it was not estimated.
  center <- if (is.numeric(center)) center[[1]] else 0
  scale <- if (is.numeric(scale)) scale[[1]] else 1
  code <- bquote((.(x) - .(center)) / .(scale))
  limits <- c(-Inf, Inf) / scale
  list(emit_formula(scope$program, guard_non_finite(x, code, limits)))
}

# Uses the three-term recurrence of poly(), so that rounding is identical.
emit_polynomial <- function(scope, x, arguments, evaluate_basis) {
  limits <- evaluate_basis(c(-Inf, Inf))
  if (is.null(limits)) {
    abort_untranslatable_term(scope)
  }
  degrees <- seq_len(ncol(limits))
  coefs <- arguments[["coefs"]]
  if (is.null(coefs)) {
    return(lapply(degrees, function(degree) emit_power(scope, x, degree)))
  }
  norms <- coefs$norm2
  # monic[[i + 2]] is the monic polynomial of degree i.
  monic <- list(0, 1)
  for (i in degrees) {
    product <- bquote((.(x) - .(coefs$alpha[[i]])) * .(monic[[i + 1]]))
    code <- bquote(.(product) - .(norms[[i + 1]] / norms[[i]]) * .(monic[[i]]))
    code <- guard_non_finite(x, code, c(0, 0))
    monic[[i + 2]] <- emit_formula(scope$program, code)
  }
  lapply(degrees, function(i) {
    code <- call("/", monic[[i + 2]], sqrt(norms[[i + 2]]))
    emit_formula(scope$program, guard_non_finite(x, code, limits[, i]))
  })
}

# Bound on the rounding difference between an interpolated basis and R's.
spline_basis_tolerance <- 1e-13

# Each basis function is a polynomial between knots, so interpolating
# `degree + 1` points recovers it exactly. `outer_degree` is the degree outside
# the boundary knots.
emit_spline <- function(
  scope,
  x,
  arguments,
  evaluate_basis,
  degree,
  outer_degree
) {
  if (is.null(arguments[["Boundary.knots"]])) {
    abort_untranslatable_term(scope)
  }
  knots <- sort(unique(c(arguments[["knots"]], arguments[["Boundary.knots"]])))
  span <- diff(range(knots))
  starts <- c(knots[[1]], knots)
  widths <- c(-span, diff(knots), span)
  degrees <- c(outer_degree, rep(degree, length(knots) - 1), outer_degree)
  interpolate_piece <- function(start, width, degree) {
    positions <- seq(0, degree) / (degree + 1)
    # The value at a repeated knot belongs to the piece on its right, so the
    # leftmost piece excludes its knot.
    positions <- positions + (width < 0) / (degree + 1)
    vandermonde <- outer(positions, seq(0, degree), `^`)
    solve(vandermonde, evaluate_basis(start + width * positions))
  }
  coefficients <- Map(interpolate_piece, starts, widths, degrees)
  limits <- evaluate_basis(c(-Inf, Inf))
  lapply(seq_len(ncol(coefficients[[1]])), function(column) {
    build_piece <- function(piece_coefficients, start, width) {
      position <- bquote((.(x) - .(start)) / .(width))
      build_horner_code(unname(piece_coefficients[, column]), position)
    }
    pieces <- Map(build_piece, coefficients, starts, widths)
    code <- guard_non_finite(
      x,
      build_piecewise_code(x, knots, pieces),
      if (is.null(limits)) c(NA, NA) else limits[, column]
    )
    emit_formula(scope$program, code, tolerance = spline_basis_tolerance)
  })
}

# Returns code for a polynomial in `x`, with `coefficients` by ascending degree.
build_horner_code <- function(coefficients, x) {
  if (all(coefficients == 0)) {
    return(0)
  }
  add_term <- function(coefficient, higher_terms) {
    bquote(.(coefficient) + .(x) * .(higher_terms))
  }
  Reduce(add_term, as.list(coefficients), right = TRUE)
}

basis_emitters <- list(
  scale = emit_scale,
  poly = emit_polynomial,
  ns = function(...) emit_spline(..., degree = 3, outer_degree = 1),
  bs = function(scope, x, arguments, evaluate_basis) {
    degree <- arguments$degree
    emit_spline(scope, x, arguments, evaluate_basis, degree, degree)
  }
)
