#' Any R model as a learner
#'
#' Lets [fit_balanced()] and [assess()] use a model that rosebud does not have.
#' You give two functions: one fits the model, and one scores new rows with it.
#' A parsnip classification model, a tidymodels workflow and an mlr3 learner
#' need no wrapping: pass one wherever a learner is expected.
#'
#' By default the training rows are balanced by ROSE before your model sees
#' them. Pass `sampler = "none"` to fit it to the rows as they are. Either way,
#' its scores are calibrated to give risks.
#'
#' @section What your functions are given:
#' Both functions get the formula's variables and no other column. Text comes as
#' factors, and numbers with a class (such as `integer64`) as plain numbers,
#' except where a term of the formula needs them as they were. In new rows, a
#' category that the training rows did not have is replaced by their commonest
#' category. Random numbers drawn in either function follow from the caller's
#' `set.seed()`.
#'
#' @section Workflows:
#' A workflow's recipe is given the formula's variables, so its predictors must
#' be among them. A column in another role, such as an id, need not be, unless a
#' step uses it. With several classes the recipe is run once for each, on an
#' outcome with two levels: that class and the rest. A workflow with
#' `workflows::add_case_weights()` gets the rows' weights as importance weights.
#' Any other gets a resample in which heavier rows are drawn more often.
#'
#' @section What a saved rule holds:
#' The rule keeps the model that `fit` returned, and **that model may hold
#' training rows**, as those of `glm()`, `knn()` and workflows do. Strip them in
#' `fit` if the rule is to be shared.
#'
#' It also keeps `predict`, with copies of the functions and variables that it
#' names, so later changes to them do not reach the rule. It keeps none of your
#' other variables, unless `predict` uses `<<-` or looks names up as it runs,
#' with the likes of `get()` or `eval()`: such a function keeps its whole
#' environment.
#'
#' @param fit A function of `(formula, data)` that returns a model. The response
#'   is a factor whose second level is the positive class, so `glm()` and a
#'   second probability column always mean that class. If the function has an
#'   argument `weights`, that gets the rows' weights, scaled to average 1. If
#'   not, weighted rows are resampled within each class, with chances in
#'   proportion to their weights.
#' @param predict A function of `(model, newdata)` that returns one number for
#'   each row, with none missing. The numbers may be on any scale, but must be
#'   larger for rows that are more likely to be positive.
#' @inherit learner_logit return
#' @family learners
#' @examples
#' probit <- learner(
#'   fit = function(formula, data) glm(formula, binomial("probit"), data),
#'   predict = function(model, newdata) predict(model, newdata, "response")
#' )
#' assess(y ~ ., generate_gaussians(300, share = 0.1), probit)
#' @export
learner <- function(fit, predict) {
  new_spec(
    "learner",
    "custom",
    fit = check_function(fit),
    predict = check_function(predict)
  )
}
