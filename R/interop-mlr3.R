#' rosebud in mlr3
#'
#' @description
#' With rosebud loaded, mlr3 (1.0.0 or later) has a learner and a pipe operator:
#'
#' * `lrn("classif.rosebud")` calls [fit_balanced()], and gives calibrated
#'   risks. By default it fits [learner_blend()], which needs no sampler and no
#'   tuning. As everywhere in mlr3, its predicted class is the likeliest one
#'   unless you set a threshold.
#' * `po("rosebud")`, in mlr3pipelines, calls [balance()], for use before other
#'   learners. It changes the task in training only. A learner after it gives
#'   the risks of the balanced rows, which are too high.
#'
#' Both take two or more classes, and use the task's `weights_learner` column.
#' If the task has groups, the learner's own cross-validation keeps each one
#' whole, and a synthetic row belongs to the group of the row that it was made
#' from.
#'
#' The other way round, any mlr3 classification learner that can give
#' probabilities may be passed as the `learner` of [assess()] or
#' [fit_balanced()].
#'
#' @section The positive class:
#' mlr3 calls the first level positive unless it is told otherwise, and that is
#' often the common class. So rosebud ignores the task's positive class if it
#' has over 60% of the rows, or is `0` or `FALSE`, and chooses one as
#' [balance()] does. In that case `prevalence` could be meant for either class,
#' so it is refused unless you also set the parameter `positive`.
#'
#' @section Parameters:
#' All can be tuned. The last three rows are not for `po("rosebud")`.
#'
#' | Parameter | Meaning |
#' |---|---|
#' | `sampler` | a sampler or its name; by default the learner's own |
#' | `sampler.share` and the like | an argument of that sampler |
#' | `positive` | the label of the positive class, in place of the task's |
#' | `learner` | a learner or its name; `"blend"` by default |
#' | `learner.leaves` and the like | an argument of that learner |
#' | `bags`, `prevalence` | as in [fit_balanced()] |
#'
#' If you name no sampler, `po("rosebud")` uses ROSE. For the learner, setting
#' an argument such as `sampler.share` switches ROSE on, even with the blend.
#'
#' @examplesIf requireNamespace("mlr3", quietly = TRUE)
#' task <- mlr3::as_task_classif(generate_gaussians(500, 0.05), target = "y")
#' learner <- mlr3::lrn(
#'   "classif.rosebud",
#'   learner = "cart",
#'   learner.leaves = 4,
#'   predict_type = "prob"
#' )
#' learner$train(task)$predict(task)$score(mlr3::msr("classif.auc"))
#' @name rosebud-mlr3
NULL

utils::globalVariables(c("self", "super"))

mlr3_feature_types <- c(
  c("logical", "integer", "numeric", "character", "factor", "ordered"),
  c("POSIXct", "Date")
)

# A task's positive class with a larger proportion of the rows is assumed to be
# mlr3's default, the first level, and not the user's choice.
max_mlr3_positive_proportion <- 0.6

register_mlr3_learner <- function(...) {
  generator <- R6::R6Class(
    "LearnerClassifRosebud",
    inherit = mlr3::LearnerClassif,
    public = list(initialize = function() {
      super$initialize(
        id = "classif.rosebud",
        param_set = build_mlr3_param_set(c("sampler", "learner")),
        predict_types = c("response", "prob"),
        feature_types = mlr3_feature_types,
        properties = c("twoclass", "multiclass", "weights", "missings"),
        packages = "rosebud",
        label = "Calibrated rule for a rare class",
        man = "rosebud::rosebud-mlr3"
      )
    }),
    private = list(
      .train = function(task) {
        use_weights <- !identical(self$use_weights, "ignore")
        train_on_task(task, self$param_set$get_values(), use_weights)
      },
      .predict = function(task) {
        risks <- stats::predict(
          self$model,
          task$data(cols = task$feature_names)
        )
        risks <- risks_by_level(risks, self$model, task$class_names)
        if (self$predict_type == "prob") {
          list(prob = risks)
        } else {
          list(response = likeliest(risks))
        }
      }
    )
  )
  mlr3::mlr_learners$add("classif.rosebud", generator)
}

register_mlr3_pipeop <- function(...) {
  generator <- R6::R6Class(
    "PipeOpRosebud",
    inherit = mlr3pipelines::PipeOpTaskPreproc,
    public = list(initialize = function(id = "rosebud", param_vals = list()) {
      super$initialize(
        id,
        param_set = build_mlr3_param_set("sampler"),
        param_vals = param_vals,
        can_subset_cols = FALSE,
        packages = "rosebud",
        task_type = "TaskClassif",
        tags = "imbalanced data"
      )
    }),
    private = list(
      .train_task = function(task) {
        self$state <- list()
        balance_task(task, self$param_set$get_values())
      },
      .predict_task = function(task) task
    )
  )
  mlr3pipelines::mlr_pipeops$add("rosebud", generator)
}

# Returns a ParamSet with one parameter for each of `roles`, and one named
# `<role>.<argument>` for each constructor argument of any spec of that role.
build_mlr3_param_set <- function(roles) {
  ids <- lapply(roles, function(role) {
    arguments <- lapply(get_spec_kinds(role), function(kind) {
      names(formals(get_constructor(role, kind)))
    })
    c(role, paste0(role, ".", setdiff(unlist(arguments), "...")))
  })
  call_args <- c("positive", if ("learner" %in% roles) c("bags", "prevalence"))
  ids <- rlang::set_names(c(unlist(ids), call_args))
  do.call(paradox::ps, lapply(ids, get_mlr3_domain))
}

# The domain only tells a tuner which type to search. The spec constructors
# validate the values.
get_mlr3_domain <- function(id) {
  setting <- sub("^(sampler|learner)[.]", "", id)
  integer_settings <- c(
    c("bags", "size", "neighbors", "voters", "version", "copies", "folds"),
    c("trees", "rounds", "leaves", "min_split", "min_leaf", "max_depth"),
    c("min_cases", "bins")
  )
  double_settings <- c(
    c("prevalence", "share", "smoothing", "noise", "prior_positives"),
    c("cp", "confidence", "penalty", "rate", "columns"),
    c("points", "odds", "doubling")
  )
  if (setting %in% integer_settings) {
    paradox::p_int(0, special_vals = list(NULL, Inf), tags = "train")
  } else if (setting %in% double_settings) {
    paradox::p_dbl(0, special_vals = list(NULL), tags = "train")
  } else {
    paradox::p_uty(tags = "train")
  }
}

# Builds the spec for `role` from the ParamSet `values`.
build_spec_from_values <- function(values, role, default) {
  prefix <- paste0(role, ".")
  settings <- values[startsWith(rlang::names2(values), prefix)]
  names(settings) <- substring(names(settings), nchar(prefix) + 1)
  configure_spec(values[[role]] %||% default, role, settings)
}

# Returns the `data` of an mlr3 task (every column that has a role), its
# `formula`, and the names of its `weights` and `group` columns.
read_mlr3_task <- function(task) {
  model_columns <- c(task$target_names, task$feature_names)
  roles <- task$col_roles[names(task$col_roles) != "name"]
  role_columns <- setdiff(unlist(roles), model_columns)
  formula <- build_dot_formula(task$target_names, without = role_columns)
  # `.` excludes the group and weights columns, so add those that are features.
  role_features <- intersect(
    c(roles$group, roles$weights_learner),
    task$feature_names
  )
  for (name in role_features) {
    formula[[3]] <- call("+", formula[[3]], as.name(name))
  }
  list(
    data = as.data.frame(task$data(cols = c(model_columns, role_columns))),
    formula = formula,
    weights = get_first_or_null(roles$weights_learner),
    group = get_first_or_null(roles$group)
  )
}

get_first_or_null <- function(x) {
  if (length(x) > 0) x[[1]]
}

# Returns the positive label, or NULL to let fit_balanced() or balance() choose.
resolve_mlr3_positive <- function(task, values, input) {
  positive <- task$positive
  if (!is.null(values[["positive"]]) || is.na(positive)) {
    return(values[["positive"]])
  }
  is_positive <- input$data[[task$target_names]] == positive
  weights <- if (!is.null(input$weights)) input$data[[input$weights]]
  proportion <- stats::weighted.mean(
    is_positive,
    weights %||% rep(1, task$nrow)
  )
  conventional <- resolve_positive_label(task$class_names, NULL) %||% positive
  if (
    isTRUE(proportion <= max_mlr3_positive_proportion) &&
      conventional == positive
  ) {
    return(positive)
  }
  if (!is.null(values[["prevalence"]])) {
    abort_input(c(
      "The parameter {.arg positive} must name the class whose
       {.arg prevalence} is {values$prevalence}.",
      i = "The task's positive class is {.val {positive}}, but that may only be
           mlr3's default, the first level."
    ))
  }
  NULL
}

train_on_task <- function(task, values, use_weights) {
  input <- read_mlr3_task(task)
  if (!use_weights) {
    input$weights <- NULL
  }
  fit_balanced(
    input$formula,
    input$data,
    build_spec_from_values(values, "learner", "blend"),
    if (any(startsWith(rlang::names2(values), "sampler"))) {
      build_spec_from_values(values, "sampler", "rose")
    },
    bags = values[["bags"]],
    positive = resolve_mlr3_positive(task, values, input),
    group = input$group,
    weights = input$weights,
    prevalence = values[["prevalence"]]
  )
}

balance_task <- function(task, values) {
  isolate_mlr3_weights(task)
  input <- read_mlr3_task(task)
  balanced <- balance_rows(
    input$formula,
    input$data,
    build_spec_from_values(values, "sampler", "rose"),
    positive = resolve_mlr3_positive(task, values, input),
    weights = input$weights,
    provenance = FALSE
  )
  attr(balanced, "balanced") <- NULL
  original_ids <- task$row_ids
  task$rbind(balanced)
  task$filter(setdiff(task$row_ids, original_ids))
}

# Sampling overwrites the weights, possibly with fractions. If the weights
# column is integer or has a second role, moves `weights_learner` to a copy of
# type double. Modifies `task` in place.
isolate_mlr3_weights <- function(task) {
  name <- get_first_or_null(task$col_roles$weights_learner)
  if (is.null(name)) {
    return()
  }
  weights <- task$data(cols = name)[[1]]
  if (is.integer(weights) || sum(unlist(task$col_roles) == name) > 1) {
    copy_name <- make_unique_name(".weight", task$col_info$id)
    task$cbind(rlang::set_names(data.frame(as.double(weights)), copy_name))
    task$set_col_roles(name, remove_from = "weights_learner")
    task$set_col_roles(copy_name, "weights_learner")
  }
}

#' @export
import_learner.Learner <- function(x) {
  if (x$task_type != "classif" || !"prob" %in% x$predict_types) {
    abort_input(
      "The mlr3 learner {.val {x$id}} in {.arg learner} must be a classifier
       that supports the predict type {.val prob}."
    )
  }
  untuned_args <- names(x$param_set$get_values(
    type = "only_token",
    check_required = FALSE
  ))
  check_no_placeholders("mlr3 learner", "to_tune", untuned_args)
  mlr3_learner <- x$clone(deep = TRUE)
  mlr3_learner$predict_type <- "prob"
  has_weights <- "weights" %in% mlr3_learner$properties
  wrapped <- new_framework_learner(
    function(formula, data, weights) {
      fit_mlr3(mlr3_learner, formula, data, weights)
    },
    predict_mlr3,
    supports_weights = has_weights && !inherits(mlr3_learner, "GraphLearner")
  )
  wrapped$label <- mlr3_learner$id
  wrapped$packages <- union("mlr3", mlr3_learner$packages)
  wrapped$settings <- mlr3_learner$param_set$values
  wrapped
}

fit_mlr3 <- function(model, formula, data, weights) {
  check_columns_only(formula, data, "An mlr3 learner")
  response <- get_response_name(formula)
  if (!is.null(weights)) {
    weight_name <- make_unique_name(".weight", names(data))
    data[[weight_name]] <- weights
  }
  positive <- levels(data[[response]])[[2]]
  task <- mlr3::as_task_classif(
    data,
    response,
    id = "rows",
    positive = positive
  )
  if (!is.null(weights)) {
    task$set_col_roles(weight_name, "weights_learner")
  }
  model$clone(deep = TRUE)$train(task)
}

predict_mlr3 <- function(model, newdata) {
  model$predict_newdata(newdata)$prob[, model$state$train_task$positive]
}
