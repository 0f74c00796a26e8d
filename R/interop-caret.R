#' Balance the training rows in caret
#'
#' Lets caret use any of rosebud's samplers. Pass the result as `sampling` to
#' `caret::trainControl()`, and caret balances the training rows of each
#' resample, but not its test rows. The model's probabilities are then those of
#' the balanced rows, so they are too high for the rare class.
#'
#' Sampling comes before caret's own preprocessing. A synthetic row copies its
#' dummy variables, and any other columns of only 0 and 1, from the real row
#' that it was made from. The response may have several classes, and keeps the
#' order of its levels.
#'
#' A sparse matrix stays sparse under the samplers that only copy or drop rows,
#' and is refused by those that make synthetic rows. Samplers that search for
#' neighbours do so in a dense copy, which may have at most 100 million cells.
#'
#' @section Weights:
#' Do not give `weights` to `caret::train()` together with sampling. caret does
#' not pass them to the sampler, so they no longer match the rows. Use
#' [fit_balanced()] and [assess()] with `weights`, or [step_balance()] in a
#' workflow with a column of case weights.
#'
#' @inheritParams balance
#' @return A list with the fields `name`, `func` and `first`, as caret expects.
#' @examplesIf rlang::is_installed(c("caret", "rpart"))
#' sampling <- caret_sampling("rose")
#' control <- caret::trainControl("cv", number = 3, sampling = sampling)
#' rare <- generate_gaussians(200, share = 0.1)
#' caret::train(y ~ ., rare, method = "rpart", trControl = control)
#' @export
caret_sampling <- function(sampler = "rose", positive = NULL) {
  sampler <- as_spec(sampler, "sampler")
  force(positive)
  list(
    name = paste0("rosebud_", sampler$kind),
    func = function(x, y) balance_xy(x, y, sampler, positive),
    first = TRUE
  )
}

# Returns the balanced `x` and `y`. `x` keeps its class: data frame, matrix or
# sparse matrix.
balance_xy <- function(x, y, sampler, positive) {
  is_sparse <- inherits(x, "sparseMatrix")
  if (is_sparse) {
    check_sparse(sampler, nrow(x), ncol(x))
  }
  data <- if (!reads_predictors(sampler)) {
    data.frame(numeric(length(y)))
  } else {
    as.data.frame(if (is_sparse) as.matrix(x) else x)
  }
  names(data) <- paste0("x", seq_along(data))
  data$y <- y
  training <- read_sampling_data(y ~ ., data, positive)
  if (any(vapply(get_chain_steps(sampler), is_on_raw_scale, NA))) {
    # Raw-scale noise would make caret's 0/1 dummy columns fractional, so mark
    # them as category codes.
    is_dummy <- function(column) all(column %in% c(0, 1, NA))
    is_code <- vapply(training$dataset$columns, is_dummy, NA)
    training$dataset <- update_dataset(training$dataset, is_code = is_code)
  }
  drawn <- draw_source_rows(training, sampler)
  if (!get_traits(sampler)$makes_values) {
    balanced_x <- if (is.data.frame(x)) {
      build_sampled_frame(x, drawn["parents"], NULL)
    } else {
      `rownames<-`(x[drawn$parents, , drop = FALSE], NULL)
    }
    return(list(x = balanced_x, y = y[drawn$parents]))
  }
  balanced_x <- build_sampled_frame(data[-ncol(data)], drawn, NULL)
  if (is.matrix(x)) {
    balanced_x <- as.matrix(balanced_x)
    dimnames(balanced_x) <- list(NULL, colnames(x))
  } else {
    names(balanced_x) <- colnames(x)
  }
  list(x = balanced_x, y = y[drawn$parents])
}

is_on_raw_scale <- function(sampler) {
  sampler$kind == "lee" || identical(sampler$scale, "raw")
}
