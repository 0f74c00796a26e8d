#' Generate two-class data
#'
#' @description
#' These simulate data with a rare class, for examples and experiments.
#'
#' `generate_gaussians()` is the design of Menardi and Torelli (2014). Negative
#' rows are standard normal in two dimensions. Positive rows are normal with
#' mean (1, 1), unit variances and a correlation of -0.5.
#'
#' `generate_ring()` gives classes that no straight line separates, so a plain
#' logistic regression finds nothing. Negative rows are standard normal.
#' Positive rows lie in a ring: their distance from the origin has mean 2 and
#' standard deviation 0.3.
#'
#' @param n A whole number: how many rows to generate.
#' @param share A number between 0 and 1: the positive class's share. Exactly
#'   `round(n * share)` rows are positive.
#' @param noise A whole number: how many standard normal columns to add that say
#'   nothing about the class.
#' @return A data frame in random order, with the predictors `x1`, `x2`, and so
#'   on, and the factor `y`, whose levels are `"negative"` and `"positive"`.
#' @inherit sampler_rose references
#' @examples
#' rare <- generate_gaussians(1000, share = 0.02, noise = 1)
#' head(rare)
#' plot(x2 ~ x1, generate_ring(1000, share = 0.1), col = y)
#' @export
generate_gaussians <- function(n, share, noise = 0) {
  generate_two_classes(n, share, noise, function(z1, z2) {
    list(1 + z1, 1 - 0.5 * z1 + sqrt(0.75) * z2)
  })
}

#' @rdname generate_gaussians
#' @export
generate_ring <- function(n, share, noise = 0) {
  generate_two_classes(n, share, noise, function(z1, z2) {
    angle <- 2 * pi * stats::pnorm(z1)
    list((2 + 0.3 * z2) * cos(angle), (2 + 0.3 * z2) * sin(angle))
  })
}

# `transform_positives` maps two standard normal vectors to a list of the
# positive rows' `x1` and `x2`.
generate_two_classes <- function(n, share, noise, transform_positives) {
  n <- check_count(n, max = limits$rows)
  positive_indices <- sample.int(n, round(n * check_fraction(share)))
  column_count <- 2 + check_count(noise, 0, limits$replicates)
  columns <- lapply(seq_len(column_count), function(j) stats::rnorm(n))
  coordinates <- transform_positives(
    columns[[1]][positive_indices],
    columns[[2]][positive_indices]
  )
  for (j in 1:2) {
    columns[[j]][positive_indices] <- coordinates[[j]]
  }
  names(columns) <- paste0("x", seq_len(column_count))
  columns$y <- structure(
    replace(rep(1L, n), positive_indices, 2L),
    levels = c("negative", "positive"),
    class = "factor"
  )
  vctrs::new_data_frame(columns)
}
