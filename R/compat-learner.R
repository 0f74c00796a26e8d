# Wraps `fun`, a script's fitting function or fit-and-predict wrapper, as a
# learner. `input` has the script's `formula`, the names of its `response` and
# `predictors`, and the response's two `values`. `column_names` is the column
# order of the script's data.
new_script_learner <- function(
  input,
  column_names,
  fun,
  fit_args,
  predict_args,
  extract
) {
  # Force the promises, so a worker receives values, not the caller's frame.
  list(input, column_names, fit_args, predict_args, extract)
  is_wrapper <- "newdata" %in% names(formals(fun))
  set_response <- function(frame, codes) {
    frame[[input$response]] <- input$values[codes]
    frame[column_names]
  }
  fit <- function(formula, data) {
    data <- set_response(data, as.integer(data[[input$response]]))
    if (is_wrapper) {
      return(data)
    }
    rlang::exec(fun, formula = input$formula, data = data, !!!fit_args)
  }
  predict <- function(model, newdata) {
    predicted <- if (is_wrapper) {
      newdata <- newdata[input$predictors]
      rlang::exec(fun, data = model, newdata = newdata, !!!fit_args)
    } else {
      # Some predict() methods require the response column. A constant keeps the
      # true labels from leaking.
      newdata <- set_response(newdata, rep(1, nrow(newdata)))
      extract(rlang::exec(
        stats::predict,
        object = model,
        newdata = newdata,
        !!!predict_args
      ))
    }
    as_script_scores(predicted, nrow(newdata), as.character(input$values))
  }
  new_spec("learner", "custom", fit = fit, predict = predict)
}

# Sentinel for a missing prediction, since a learner's scores must not be NA.
missing_prediction_score <- -.Machine$double.xmax

# Converts `predicted` to scores. A label becomes -Inf or Inf, so that its class
# is the same at every threshold.
as_script_scores <- function(predicted, row_count, labels) {
  if (length(predicted) != row_count) {
    abort_input(c(
      "{.arg learner} must return one prediction for each of {row_count} rows,
       not {length(predicted)} values.",
      i = "Use {.arg extr.pred} to select one column of the predictions."
    ))
  }
  if (is_categorical(predicted)) {
    predicted <- c(-Inf, Inf)[match_predicted_labels(predicted, labels)]
  }
  replace(predicted, is.na(predicted), missing_prediction_score)
}
