#' Samplers that copy or drop rows
#'
#' @description
#' These samplers change the class sizes by copying or dropping rows at random.
#' They invent no values, so use them when every row must be a real one.
#'
#' * `sampler_over()`, random oversampling, keeps every row, and adds copies
#'   from the class that has less than its target share.
#' * `sampler_under()`, random undersampling, drops rows from the class that has
#'   more than its target share.
#' * `sampler_both()` does both at once, to give `size` rows.
#' * `sampler_none()` changes nothing. Use it as a baseline for the others.
#'
#' Class sizes are rounded to whole rows, and each class keeps at least one.
#'
#' @section Several classes:
#' With more than two classes, the default `share` makes them all the same size.
#' Any other single number compares each smaller class with the largest: 0.2
#' means 20 rows for every 80 of the largest class. To set every class's share
#' yourself, give a vector named by class. A sampler that only adds rows, or
#' only drops them, leaves one class as it is and resizes the others.
#'
#' @param share A number between 0 and 1: the positive class's share of the
#'   output. It may be above or below its share of the input. Or a numeric
#'   vector that is named by class and sums to 1. `NULL` keeps the input's
#'   shares.
#' @param size A whole number: how many rows to return. `NULL` gives as many as
#'   came in.
#' @return A sampler: a list of settings to pass as `sampler` to [balance()],
#'   [assess()] or [fit_balanced()]. For a sampler's default settings you can
#'   pass its name instead, such as `"over"`.
#' @family samplers
#' @examples
#' rare <- generate_gaussians(200, share = 0.1)
#' table(balance(y ~ ., rare, sampler_over())$y)
#' table(balance(y ~ ., rare, sampler_under(share = 0.25))$y)
#' table(balance(y ~ ., rare, sampler_both(size = 100))$y)
#' table(balance(y ~ ., rare, sampler_none())$y)
#'
#' shares <- c(setosa = 0.5, versicolor = 0.3, virginica = 0.2)
#' table(balance(Species ~ ., iris, sampler_under(shares))$Species)
#' @export
sampler_over <- function(share = 0.5) {
  new_spec("sampler", "over", share = check_class_proportions(share))
}

#' @rdname sampler_over
#' @export
sampler_under <- function(share = 0.5) {
  new_spec("sampler", "under", share = check_class_proportions(share))
}

#' @rdname sampler_over
#' @export
sampler_both <- function(share = 0.5, size = NULL) {
  new_spec(
    "sampler",
    "both",
    share = check_class_proportions(share),
    size = check_sample_size(size)
  )
}

#' @rdname sampler_over
#' @export
sampler_none <- function() {
  new_spec("sampler", "none")
}
