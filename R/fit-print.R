#' @export
print.rosebud_rule <- function(x, ...) {
  x <- check_rule(x)
  bag_count <- length(x$models)
  writeLines(strwrap(
    exdent = 2,
    c(
      paste("Learner:", format(x$learner)),
      describe_selection(x$selection),
      describe_monotone(x$learner),
      paste("Sampler:", format(x$sampler)),
      describe_classes(x$blueprint$classes),
      describe_recalibrations(x),
      paste("Before sampling:", describe_counts(x$blueprint$classes$counts)),
      if (!get_traits(x$learner)$samples_itself) {
        paste0(
          "After sampling: ",
          describe_counts(round(rowMeans(x$sample_counts))),
          if (bag_count > 1) paste(", on average over", bag_count, "bags"),
          if (isTRUE(x$draws > 1)) paste(", pooled from", x$draws, "draws")
        )
      }
    )
  ))
  if (is_builtin(x$learner)) {
    print_model(x, describe_bag(x, 1))
    writeLines(strwrap(describe_separation(x), exdent = 2))
  }
  invisible(x)
}

print_model <- function(rule, model) {
  bag_count <- length(rule$models)
  if (model$is_card) {
    print_scorecard(rule)
  } else if (length(model$members) > 0) {
    bag_note <- if (bag_count > 1) paste(", in the first of", bag_count, "bags")
    cat("\nMembers", bag_note, ":\n", sep = "")
    writeLines(format_members(model))
    largest <- utils::head(build_influence_table(rule, model), 10)
    cat("\nLargest influences (mean size of a contribution to the log-odds):\n")
    print(rlang::set_names(round(largest$influence, 2), largest$variable))
  } else if (length(model$trees) > 0) {
    heading <- if (bag_count > 1) "The first tree" else "Tree"
    cat("\n", heading, " (* marks a leaf):\n", sep = "")
    writeLines(format_nodes(build_model_table(rule, model)))
  } else {
    cat("\nEquation:\n")
    writeLines(format_equation(rule, model))
  }
}

format_members <- function(model) {
  percentages <- format(
    paste0(round(100 * model$shares), "%"),
    justify = "right"
  )
  sizes <- ifelse(model$sizes %% 1 == 0, model$sizes, signif(model$sizes, 2))
  paste(" ", percentages, sprintf(model$members, sizes))[model$shares > 0]
}

describe_selection <- function(selection) {
  if (!is.null(selection)) {
    candidates <- paste(
      selection$learner,
      format(selection$estimate, digits = 3)
    )
    paste0(
      "Chosen: ",
      selection$learner[selection$chosen],
      ", by ",
      selection$metric[[1]],
      " within the training rows (",
      toString(candidates),
      ")"
    )
  }
}

# Returns one sentence per recalibration, or NULL if there was none.
describe_recalibrations <- function(rule) {
  history <- rule$recalibrations
  if (is.null(history)) {
    return(NULL)
  }
  data_note <- paste0(
    ifelse(
      is.na(history$rows),
      "",
      paste(" on", format_count(history$rows), "rows")
    ),
    ifelse(
      is.na(history$events),
      "",
      paste0(" (", format_count(history$events), " positive)")
    )
  )
  sprintf(
    "Recalibrated%s to a prevalence of %s: the log-odds became %.3f + %s.",
    data_note,
    format_percent(history$prevalence),
    history$shift,
    ifelse(
      history$slope == 1,
      "the old ones",
      sprintf("%.3f times the old ones", history$slope)
    )
  )
}
