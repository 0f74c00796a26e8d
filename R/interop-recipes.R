#' Balance the training rows in a recipe
#'
#' A recipes step that calls [balance()] on the training rows, and is skipped on
#' new data. Use it to put one of rosebud's samplers before any tidymodels
#' model. That model's risks will be too high, since it learns from balanced
#' rows. If you need true risks and not just a ranking, calibrate them, as with
#' the package probably, or use [fit_balanced()] or the [rosebud
#' engine][fit_engine] in place of this step.
#'
#' The sampler works on the recipe's predictors. A synthetic row copies any
#' other column, such as an id, from the real row that it was made from. A
#' column of case weights is used as `weights` is in [balance()]. Afterwards it
#' holds the weights that the model should still apply to the balanced rows.
#'
#' Sparse predictors stay sparse under the samplers that only copy or drop rows.
#' Samplers that make synthetic rows refuse predictors that were sparse in the
#' original data. Sparse columns made by an earlier step become dense.
#'
#' @param recipe A recipe.
#' @param outcome A bare column name, or a selector of one column: the response.
#' @inheritParams balance
#' @param ... Must be empty, so that the arguments below are named.
#' @param share,smoothing Numbers, or `tune()`, that replace the sampler's
#'   settings of the same names: see [sampler_rose()]. `NULL` leaves a setting
#'   as it is. In a [sampler_chain()], each goes to the first sampler that has
#'   it.
#' @param role `NA`. It is not used, since the step adds no column.
#' @param skip A flag: whether to skip the step on new data.
#' @param seed A whole number that fixes the sample, whatever `RNGkind()` is.
#' @param id A string that identifies the step.
#' @param range Two numbers: the range to tune over.
#' @param trans A transformation from the scales package, or `NULL`.
#' @return `step_balance()` returns the recipe with the step added.
#'   `param_share()` and `param_smoothing()` return the dials parameters that
#'   tune uses for it.
#' @examplesIf rlang::is_installed(c("recipes", "dials"))
#' rare <- generate_gaussians(200, share = 0.1)
#' recipes::recipe(y ~ ., rare) |>
#'   step_balance(y, share = 0.4) |>
#'   recipes::prep() |>
#'   recipes::bake(new_data = NULL) |>
#'   summary()
#' param_share()
#' param_smoothing()
#' @export
step_balance <- function(
  recipe,
  outcome,
  sampler = "rose",
  ...,
  share = NULL,
  smoothing = NULL,
  positive = NULL,
  role = NA,
  skip = TRUE,
  seed = sample.int(1e5, 1),
  id = recipes::rand_id("balance")
) {
  require_package("recipes", "to use a recipe")
  check_dots_empty(...)
  if (!inherits(recipe, "recipe")) {
    abort_argument(recipe, "recipe", "a recipe")
  }
  if (missing(outcome)) {
    abort_input("{.arg outcome} is missing: it must select the response.")
  }
  recipes::add_step(
    recipe,
    recipes::step(
      subclass = "balance",
      terms = rlang::enquos(outcome),
      sampler = as_spec(sampler, "sampler"),
      share = share,
      smoothing = smoothing,
      positive = positive,
      outcome = NULL,
      predictors = NULL,
      role = role,
      trained = FALSE,
      skip = check_flag(skip),
      seed = check_seed(seed),
      id = id
    )
  )
}

#' @exportS3Method recipes::prep
prep.step_balance <- function(x, training, info = NULL, ...) {
  outcome <- unname(recipes::recipes_eval_select(x$terms, training, info))
  if (length(outcome) != 1) {
    abort_input("{.arg outcome} must select one column, not {length(outcome)}.")
  }
  x$sampler <- as_spec(x$sampler, "sampler")
  x$outcome <- outcome
  x$predictors <- setdiff(info$variable[info$role %in% "predictor"], outcome)
  sampler <- get_step_sampler(x)
  original_columns <- info$variable[info$source == "original"]
  original_predictors <- intersect(x$predictors, original_columns)
  if (any(vapply(training[original_predictors], is_sparse_column, NA))) {
    check_sparse(sampler, nrow(training), length(x$predictors))
  }
  x$trained <- TRUE
  x
}

# Returns the step's sampler with the step's `settings` applied. update() may
# have replaced `step$sampler` with a kind name.
get_step_sampler <- function(step, settings = c("share", "smoothing")) {
  sampler <- as_spec(step$sampler, "sampler")
  for (name in settings) {
    if (!is.null(step[[name]])) {
      sampler <- update_chain_step(sampler, name, step[[name]])
    }
  }
  sampler
}

#' @exportS3Method recipes::bake
bake.step_balance <- function(object, new_data, ...) {
  sampler <- get_step_sampler(object)
  weight_names <- names(new_data)[vapply(new_data, is_case_weights, NA)]
  predictors <- if (reads_predictors(sampler)) object$predictors
  column_names <- c(object$outcome, predictors, weight_names)
  sampler_data <- new_data[names(new_data) %in% column_names]
  if (!reads_predictors(sampler)) {
    sampler_data[[make_unique_name("x", names(sampler_data))]] <- 0
  }
  formula <- build_dot_formula(object$outcome)
  training <- read_sampling_data(formula, sampler_data, object$positive)
  drawn <- with_fixed_seed(
    check_seed(object$seed),
    draw_source_rows(training, sampler)
  )
  mark <- if (!get_traits(sampler)$identity) {
    new_balanced_attribute(formula, training$blueprint$classes)
  }
  build_sampled_frame(new_data, drawn, training$blueprint$roles, mark)
}

#' @export
print.step_balance <- function(
  x,
  width = max(20, getOption("width") - 30),
  ...
) {
  title <- paste0("Balancing by ", get_step_sampler(x, NULL)$kind, " on ")
  recipes::print_step(x$outcome, x$terms, x$trained, title, width)
  invisible(x)
}

#' @export
tidy.step_balance <- function(x, ...) {
  terms <- if (x$trained) x$outcome else recipes::sel2char(x$terms)
  kind <- get_step_sampler(x, NULL)$kind
  as_tibble(list(terms = unname(terms), sampler = kind, id = x$id))
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_balance <- function(x, ...) {
  "rosebud"
}

#' @exportS3Method generics::tunable
tunable.step_balance <- function(x, ...) {
  settings <- unlist(lapply(get_chain_steps(get_step_sampler(x, NULL)), names))
  tunable_names <- intersect(c("share", "smoothing"), settings)
  as_tibble(vctrs::data_frame(
    name = tunable_names,
    call_info = lapply(tunable_names, function(name) {
      list(pkg = "rosebud", fun = paste0("param_", name))
    }),
    source = "recipe",
    component = "step_balance",
    component_id = x$id
  ))
}

#' @rdname step_balance
#' @export
param_share <- function(range = c(0.2, 0.6), trans = NULL) {
  new_dials_parameter(range, trans, c(share = "Positive Share"))
}

#' @rdname step_balance
#' @export
param_smoothing <- function(range = c(0, 2), trans = NULL) {
  new_dials_parameter(range, trans, c(smoothing = "Bandwidth Multiplier"))
}

new_dials_parameter <- function(range, trans, label) {
  require_package("dials", "to tune")
  dials::new_quant_param(
    type = "double",
    range = range,
    inclusive = c(TRUE, TRUE),
    trans = trans,
    label = label
  )
}
