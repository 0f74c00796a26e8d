#' rosebud as a parsnip engine
#'
#' @description
#' Lets you fit and tune rosebud's learners in tidymodels. With rosebud loaded,
#' `set_engine("rosebud")` makes a parsnip classification model call
#' [fit_balanced()].
#'
#' The predicted probabilities are risks in the real population, whichever level
#' of the response comes first. Do not add [step_balance()], or they will be
#' those of the balanced rows. A decision tree balances its own training rows by
#' ROSE, and the other models use no sampler unless you give one.
#'
#' * `auto_ml()` is [learner_blend()], which is the most accurate, and tunes
#'   itself. For another learner, name it in `set_engine()`, as in
#'   `set_engine("rosebud", learner = "scorecard")`.
#' * `boost_tree()` is [learner_boost()], with `trees`, `learn_rate`, `mtry` and
#'   `tree_depth`.
#' * `rand_forest()` is [learner_forest()], with `trees` and `mtry`.
#' * `decision_tree()` is [learner_cart()], with `cost_complexity`, `tree_depth`
#'   and `min_n`.
#' * `logistic_reg()` is [learner_logit()], or [learner_ridge()] if `penalty` is
#'   above 0. As in glmnet, that penalty is set against the mean loss of a row.
#'   There is no lasso, so `mixture` can only be 0.
#'
#' The models' other arguments are refused. For boosting, `tree_depth` allows a
#' tree `2^tree_depth` leaves, up to 256. `set_engine()` takes `sampler`,
#' `bags`, `positive`, `prevalence` and the learner's own arguments. Case
#' weights become the `weights` of [fit_balanced()], and a frequency weight
#' counts as that many rows.
#'
#' As everywhere in parsnip, the predicted class is the likeliest one, which is
#' seldom the rare one. To flag rows, apply your own threshold to the risks.
#'
#' `fit_engine()` is the function that parsnip calls. You need not call it
#' yourself.
#'
#' @inheritParams fit_balanced
#' @param model A string: the name of the parsnip model.
#' @param weights A numeric vector with a weight for each row, or `NULL`.
#'   Integers are counts, since parsnip passes frequency weights as integers.
#' @param ... The arguments of the model and of its engine.
#' @return A rule, as from [fit_balanced()].
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' rare <- generate_gaussians(500, share = 0.05)
#' blend <- parsnip::auto_ml("classification", engine = "rosebud") |>
#'   parsnip::fit(y ~ ., rare)
#' predict(blend, head(rare), type = "prob")
#'
#' parsnip::decision_tree("classification", tree_depth = 3) |>
#'   parsnip::set_engine("rosebud", sampler = "smote") |>
#'   parsnip::fit(y ~ ., rare)
#' @export
fit_engine <- function(formula, data, model, weights = NULL, ...) {
  model <- check_choice(model, names(engine_models))
  args <- Filter(Negate(is.null), list(...))
  names(args) <- sub("^[.]mtry$", "mtry", rlang::names2(args))
  is_fit_arg <- names(args) %in%
    setdiff(names(formals(fit_balanced)), "learner")
  predictor_count <- length(read_formula(formula, data)$predictors)
  learner <- build_engine_learner(
    model,
    args[!is_fit_arg],
    nrow(data),
    predictor_count
  )
  fit_args <- args[is_fit_arg]
  if (!is.null(weights)) {
    fit_args$weights <- make_unique_name(".weight", names(data))
    data[[fit_args$weights]] <- if (is.integer(weights)) {
      parsnip::frequency_weights(weights)
    } else {
      parsnip::importance_weights(weights)
    }
  }
  rlang::inject(fit_balanced(formula, data, learner, !!!fit_args))
}

# For each parsnip model: the learner `kind`, and `args`, which maps parsnip's
# argument names to the learner's. NA marks an unsupported argument. It is
# registered anyway, since parsnip would otherwise drop it silently.
engine_models <- list(
  auto_ml = list(kind = "blend", args = character()),
  boost_tree = list(
    kind = "boost",
    args = c(
      trees = "rounds",
      learn_rate = "rate",
      tree_depth = "leaves",
      mtry = "columns",
      min_n = NA,
      loss_reduction = NA,
      sample_size = NA,
      stop_iter = NA
    )
  ),
  rand_forest = list(
    kind = "forest",
    args = c(trees = "trees", mtry = "columns", min_n = NA)
  ),
  decision_tree = list(
    kind = "cart",
    args = c(
      cost_complexity = "cp",
      tree_depth = "max_depth",
      min_n = "min_split"
    )
  ),
  logistic_reg = list(
    kind = "logit",
    args = c(penalty = "penalty", mixture = NA)
  )
)

# A boosted tree has at most 2^8 = 256 leaves.
max_engine_tree_depth <- 8

# Lower bound of the ridge penalty, after scaling by the row count.
min_engine_penalty <- 1e-6

# Translates the `args` of a parsnip `model` and its engine to a learner spec.
build_engine_learner <- function(model, args, row_count, predictor_count) {
  mapping <- engine_models[[model]]
  if (model == "auto_ml") {
    mapping$kind <- args[["learner"]] %||% mapping$kind
    args[["learner"]] <- NULL
  }
  check_no_duplicate_args(names(args), mapping$args)
  if (isTRUE(args[["mixture"]] == 0)) {
    args[["mixture"]] <- NULL
  }
  unsupported <- intersect(names(args), names(which(is.na(mapping$args))))
  if (length(unsupported) > 0) {
    abort_input(
      "The rosebud engine of {.fn {model}} has no {.arg {unsupported}}."
    )
  }
  if (!is.null(args[["mtry"]])) {
    args$mtry <- min(check_count(args$mtry, arg = "mtry") / predictor_count, 1)
  }
  if (model == "boost_tree" && !is.null(args[["tree_depth"]])) {
    args$tree_depth <- 2^min(
      check_count(args$tree_depth, arg = "tree_depth"),
      max_engine_tree_depth
    )
  }
  if (model == "logistic_reg" && !is.null(args[["penalty"]])) {
    penalty <- check_number(args$penalty, 0, arg = "penalty")
    # parsnip's `penalty` applies to the mean loss, and ours to the total loss.
    args$penalty <- if (penalty > 0) {
      max(penalty * row_count, min_engine_penalty)
    }
    mapping$kind <- if (penalty > 0) "ridge" else "logit"
  }
  is_model_arg <- names(args) %in% names(mapping$args)
  names(args)[is_model_arg] <- mapping$args[names(args)[is_model_arg]]
  configure_spec(mapping$kind, "learner", args)
}

# Rejects a parameter that is supplied under both its parsnip name and its
# learner name. `arg_map` maps the former to the latter.
check_no_duplicate_args <- function(arg_names, arg_map) {
  learner_names <- setdiff(arg_names, names(arg_map))
  is_conflict <- names(arg_map) %in% arg_names & arg_map %in% learner_names
  conflicts <- arg_map[is_conflict]
  if (length(conflicts) > 0) {
    abort_input(
      "{.arg {names(conflicts)[[1]]}} and the engine's {.arg {conflicts[[1]]}}
       set the same parameter. Supply only one of them."
    )
  }
}

register_engines <- function(...) {
  for (model in names(engine_models)) {
    if (!"rosebud" %in% parsnip::get_from_env(model)$engine) {
      register_engine(model)
    }
  }
}

register_engine <- function(model) {
  mode <- "classification"
  parsnip::set_model_engine(model, mode, "rosebud")
  parsnip::set_dependency(model, "rosebud", "rosebud", mode)
  for (arg in names(engine_models[[model]]$args)) {
    parameter <- list(pkg = "dials", fun = arg)
    if (arg == "learn_rate") {
      # Log10 scale. dials' default range starts at 1e-10, which learns nothing.
      parameter$range <- c(-3, -0.5)
    }
    # parsnip rewrites an argument named mtry for a model that takes a matrix.
    engine_arg <- if (arg == "mtry") ".mtry" else arg
    parsnip::set_model_arg(model, "rosebud", arg, engine_arg, parameter, FALSE)
  }
  parsnip::set_fit(
    model,
    mode,
    "rosebud",
    list(
      interface = "formula",
      protect = c("formula", "data", "weights"),
      func = c(pkg = "rosebud", fun = "fit_engine"),
      defaults = list(model = model)
    )
  )
  parsnip::set_encoding(
    model,
    mode,
    "rosebud",
    list(
      predictor_indicators = "none",
      compute_intercept = FALSE,
      remove_intercept = FALSE,
      allow_sparse_x = FALSE
    )
  )
  postprocessors <- list(
    prob = function(risks, object) {
      as_tibble(as.data.frame(risks_by_level(risks, object$fit, object$lvl)))
    },
    class = function(risks, object) {
      likeliest(risks_by_level(risks, object$fit, object$lvl))
    }
  )
  for (type in names(postprocessors)) {
    parsnip::set_pred(
      model,
      mode,
      "rosebud",
      type,
      list(
        pre = NULL,
        post = postprocessors[[type]],
        func = c(fun = "predict"),
        args = list(object = quote(object$fit), newdata = quote(new_data))
      )
    )
  }
}
