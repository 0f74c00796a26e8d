#' Serve a rule with vetiver
#'
#' @description
#' `vetiver::vetiver_model()` takes any rule from [fit_balanced()], so you can
#' keep versions of it on a pin board, and serve it over HTTP with plumber.
#'
#' The service takes a JSON array with an object for each row, and reads the
#' rows as [predict()][predict.rosebud_rule] would: see [rosebud-input]. It
#' answers with the columns that [augment()][tidy.rosebud_result] adds, to 15
#' significant digits. For two classes those are `.score`, `.risk` and `.class`.
#' A row's class is positive if its risk is above the prevalence, or above the
#' `threshold` that you give to `vetiver::vetiver_api()`.
#'
#' Every predictor must be sent, with `null` for a missing value. The text
#' `"NA"` is also missing, unless it is one of that predictor's categories. Rows
#' that cannot be read get the status 400, and a `message` that names the cause.
#'
#' vetiver's own client, `predict()` on a `vetiver::vetiver_endpoint()`, rounds
#' the numbers that it sends to four decimal places.
#'
#' @examplesIf rlang::is_installed(c("vetiver", "plumber"))
#' rule <- fit_balanced(y ~ ., generate_gaussians(500, share = 0.05))
#' model <- vetiver::vetiver_model(rule, "rare")
#' api <- vetiver::vetiver_api(plumber::pr(), model, threshold = 0.1)
#' # To serve it: plumber::pr_run(api, port = 8080)
#' @name rosebud-vetiver
NULL

#' @exportS3Method vetiver::vetiver_create_description
vetiver_create_description.rosebud_rule <- function(model) {
  rule <- check_rule(model, allow_multiclass = TRUE)
  paste0(
    "A rosebud rule (",
    get_default_label(get_class_rules(rule)[[1]]$learner),
    ") for ",
    get_response_name(rule$blueprint$formula)
  )
}

#' @exportS3Method vetiver::vetiver_create_meta
vetiver_create_meta.rosebud_rule <- function(model, metadata) {
  packages <- get_rule_packages(check_rule(model, allow_multiclass = TRUE))
  vetiver::vetiver_meta(metadata, required_pkgs = union("rosebud", packages))
}

#' @exportS3Method vetiver::vetiver_ptype
vetiver_ptype.rosebud_rule <- function(model, ...) {
  as_tibble(lapply(
    check_rule(model, allow_multiclass = TRUE)$blueprint$schema,
    function(field) {
      switch(
        field$type,
        number = double(),
        logical = logical(),
        category = factor(levels = field$levels),
        ordered = ordered(NULL, field$declared %||% field$levels),
        date = .Date(double()),
        time = .POSIXct(double(), field$zone),
        character()
      )
    }
  ))
}

# vetiver's generated server loads no package for an unknown model class. The
# `namespace` attribute makes R load rosebud when it deserializes the model.
#' @exportS3Method vetiver::vetiver_prepare_model
vetiver_prepare_model.rosebud_rule <- function(model) {
  structure(model, namespace = topenv())
}

#' @exportS3Method vetiver::handler_predict
handler_predict.rosebud_rule <- function(vetiver_model, ...) {
  rule <- check_rule(vetiver_model$model, allow_multiclass = TRUE)
  function(req, res) {
    # Four decimal places, the default, would round small risks to 0.
    res$serializer <- plumber::serializer_unboxed_json(digits = NA)
    tryCatch(
      predict_request(rule, req$body, ...),
      rosebud_error = function(error) {
        res$status <- 400L
        list(message = cli::ansi_strip(conditionMessage(error)))
      }
    )
  }
}

# Returns the packages that the rule's R models require.
get_rule_packages <- function(rule) {
  models <- do.call(c, unname(lapply(get_class_rules(rule), `[[`, "models")))
  unlist(lapply(models, `[[`, "packages"))
}

# Returns the columns that augment() adds to `newdata`, the parsed request body.
predict_request <- function(rule, newdata, ...) {
  if (!is.data.frame(newdata)) {
    abort_input(
      "The request body must be a JSON array with one object for each row."
    )
  }
  newdata <- newdata[intersect(names(rule$blueprint$schema), names(newdata))]
  for (name in names(Filter(is.character, newdata))) {
    # vetiver's client serializes a missing value as the string "NA".
    if (!"NA" %in% get_training_labels(rule$blueprint$schema[[name]])) {
      newdata[[name]][newdata[[name]] %in% "NA"] <- NA
    }
  }
  augment(rule, newdata, ...)[-seq_along(newdata)]
}
