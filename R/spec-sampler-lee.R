#' Lee's noisy replicates
#'
#' Replaces each positive row with `copies` replicates that have normal noise
#' added to their numeric predictors, and keeps the negative rows as they are.
#' It is a forerunner of [sampler_rose()], and is mainly useful for comparison
#' with it. Lee's method averages the models fitted to several such samples: for
#' that, set `bags` in [fit_balanced()] or [assess()].
#'
#' Noise is added to the values themselves, so they can leave the range of the
#' data. Integers and dates are rounded. Only the positives get noise, so on
#' discrete or heavy-tailed columns a tree can learn the noise instead of the
#' signal. With more than two classes, all but the largest are replicated.
#'
#' @param copies A whole number: how many replicates replace each positive row.
#' @param noise A number: the variance of the noise in each numeric predictor,
#'   as a multiple of that predictor's variance over both classes. Each
#'   predictor's noise is independent.
#' @inherit sampler_over return
#' @family samplers
#' @references Lee, S. S. (2000). Noisy replication in skewed binary
#'   classification. *Computational Statistics and Data Analysis*, 34, 165-191.
#' @examples
#' rare <- generate_gaussians(200, share = 0.1)
#' table(balance(y ~ ., rare, sampler_lee(copies = 5))$y)
#' @export
sampler_lee <- function(copies = 2, noise = 0.5) {
  new_spec(
    "sampler",
    "lee",
    copies = check_count(copies, max = limits$rows),
    noise = check_number(noise, min = 0)
  )
}
