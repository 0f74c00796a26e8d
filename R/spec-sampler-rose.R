#' ROSE: the smoothed bootstrap
#'
#' ROSE (random over-sampling examples) replaces the data with synthetic rows in
#' which the classes are balanced. Each is a real row, its parent, drawn with
#' replacement from its class, with a little noise added to its numeric
#' predictors. This is a smoothed bootstrap: a sample from a kernel density
#' estimate of each class. A value that is missing or infinite in the parent
#' stays so, and affects no other row.
#'
#' Use it for a model, such as a single tree, that would otherwise neglect the
#' rare class. It is the default in [balance()]. In [fit_balanced()] and
#' [assess()], it is the default only for a single tree or a model written in R.
#'
#' @section The rank scale:
#' By default each column is first replaced by its normal scores: the normal
#' quantiles of its ranks. Noise is added to those, and the result is shrunk so
#' that each class keeps its mean and covariance on that scale. The scores are
#' then turned back into values through the column's own quantiles.
#'
#' So every value that comes out was observed in that column: counts stay
#' counts, bounds hold, a spike at zero stays a spike, and outliers do not widen
#' the noise. For a column of 16,384 values or more, the quantiles are a grid of
#' observed values that is finest in the tails.
#'
#' A row also keeps its structure. Flags and codes are copied from the parent.
#' Noise is added only to the part of a value that the row's categories do not
#' explain. Relations that hold in every input row, such as a total that is the
#' sum of its parts, still hold. Where the rate of a class changes sharply at
#' some value, as when frauds crowd just under a limit, no row is moved across
#' that value. [row_relations()] lists what was found.
#'
#' @section Classic ROSE:
#' For the method as Menardi and Torelli published it, set `scale = "raw"`,
#' `bandwidth = "diagonal"` and `counts = "binomial"`. A predictor then gets
#' noise of standard deviation `h * s`, where `s` is its standard deviation in
#' the class. `h` is Silverman's rule of thumb,
#' `(4 / ((d + 2) * n))^(1 / (d + 4))`, for `d` numeric predictors and `n` rows
#' in the class. Integers and dates are rounded to keep their type.
#'
#' On the raw scale values can be impossible, such as a negative income. Where a
#' column is nearly constant or heavy-tailed in one class, the noise itself
#' reveals the class, and a tree learns that instead of the signal.
#'
#' @inheritSection sampler_over Several classes
#' @inheritParams sampler_over
#' @param smoothing One number, or two as `c(negative, positive)`, that
#'   multiplies the standard deviation of the noise. 0 gives exact copies. With
#'   more than two classes, the largest counts as negative.
#' @param scale A string: `"rank"` adds the noise to normal scores, and `"raw"`
#'   to the values themselves.
#' @param bandwidth A string or a function that sets the covariance of the
#'   noise. `"full"` follows the class's correlations: the covariance is
#'   `h^2 * S`, for the class's covariance matrix `S`, which may be singular.
#'   `"diagonal"` draws each column's noise independently. A function, such as
#'   `ks::Hpi`, takes the matrix of one class's complete rows on the chosen
#'   scale, without the columns that are copied, and returns the covariance
#'   matrix of the noise.
#' @param kernel A string: the distribution of the noise. `"gaussian"` is
#'   normal. `"epanechnikov"` is a product of Epanechnikov kernels, which have
#'   the same variance but end at `sqrt(5)` standard deviations.
#' @param counts A string. `"exact"` fixes the class sizes at `share`.
#'   `"binomial"` draws them at random, with at least one row in each class.
#' @inherit sampler_over return
#' @family samplers
#' @references Menardi, G. and Torelli, N. (2014). Training and assessing
#'   classification rules with imbalanced data. *Data Mining and Knowledge
#'   Discovery*, 28, 92-122.
#' @examples
#' visits <- data.frame(count = rpois(200, 2), y = rep(0:1, c(190, 10)))
#' range(balance(y ~ count, visits, sampler_rose())$count)
#' range(balance(y ~ count, visits, sampler_rose(scale = "raw"))$count)
#' @export
sampler_rose <- function(
  share = 0.5,
  size = NULL,
  smoothing = 1,
  scale = c("rank", "raw"),
  bandwidth = c("full", "diagonal"),
  kernel = c("gaussian", "epanechnikov"),
  counts = c("exact", "binomial")
) {
  new_spec(
    "sampler",
    "rose",
    share = check_class_proportions(share),
    size = check_sample_size(size),
    smoothing = if (length(smoothing) == 1 && !rlang::is_named(smoothing)) {
      check_number(smoothing, min = 0)
    } else {
      check_pair(smoothing, c("negative", "positive"))
    },
    scale = check_choice(scale, c("rank", "raw")),
    bandwidth = if (is.function(bandwidth)) {
      bandwidth
    } else {
      check_choice(bandwidth, c("full", "diagonal"))
    },
    kernel = check_choice(kernel, c("gaussian", "epanechnikov")),
    counts = check_choice(counts, c("exact", "binomial"))
  )
}

# Wraps the user's `bandwidth` function as a callback for the core, and
# validates its result.
wrap_bandwidth_function <- function(bandwidth, column_names, key) {
  force(bandwidth)
  force(column_names)
  function(values, row_count) {
    # The first row holds 0-based indices into `column_names`.
    x <- matrix(values, row_count)
    colnames(x) <- column_names[x[1, ] + 1]
    x <- x[-1, , drop = FALSE]
    if (nrow(x) < 2) {
      abort_input(
        "A {.arg bandwidth} function needs 2 complete rows of each class, but
         one class has {nrow(x)}."
      )
    }
    result <- with_random_stream(
      key,
      call_user(bandwidth(x), "The `bandwidth` function")
    )
    check_bandwidth(result, ncol(x))
  }
}

check_bandwidth <- function(result, column_count) {
  has_valid_shape <- is.numeric(result) &&
    all(c(NROW(result), NCOL(result)) == column_count)
  problem <- if (!has_valid_shape) {
    paste("a", NROW(result), "x", NCOL(result), class(result)[[1]])
  } else if (!all(is.finite(result))) {
    "one with missing or infinite values"
  } else if (!isSymmetric(matrix(result, column_count), tol = 1e-6)) {
    "one that is not symmetric"
  } else if (!is_semidefinite(matrix(result, column_count))) {
    "one that is not positive semidefinite"
  }
  if (!is.null(problem)) {
    abort_input(
      "The {.arg bandwidth} function must return a
       {column_count} x {column_count} covariance matrix, not {problem}."
    )
  }
  as.double(result)
}

# Tests the correlation matrix, so that the result is independent of units.
is_semidefinite <- function(x) {
  std_devs <- sqrt(abs(diag(x)))
  std_devs[std_devs == 0] <- 1
  correlations <- x / outer(std_devs, std_devs)
  min(eigen(correlations, symmetric = TRUE, only.values = TRUE)$values) > -1e-8
}
