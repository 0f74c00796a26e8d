# Converts a scorecard's saved record, which src/core/learn/scorecard/ writes,
# to a table, a printout and point totals.

build_scorecard_table <- function(rule) {
  scorecard <- get_model_fields(rule)
  fields <- scorecard$schema[scorecard$columns + 1]
  has_codes <- vapply(fields, `[[`, "", "type") %in% c("category", "logical")
  code_counts <- lengths(lapply(fields, `[[`, "levels")) + 1
  edges <- split_by_sizes(scorecard$edges, (scorecard$bins - 1) * !has_codes)
  bins_by_code <- split_by_sizes(scorecard$by_code, code_counts * has_codes)
  bins <- lapply(seq_along(fields), function(index) {
    bin_labels <- if (has_codes[[index]]) {
      describe_category_bins(fields[[index]]$levels, bins_by_code[[index]])
    } else {
      describe_numeric_bins(edges[[index]], fields[[index]])
    }
    c(bin_labels, "(missing)")
  })
  as_tibble(list(
    variable = c("(Base)", rep(names(fields), scorecard$bins + 1)),
    bin = c("", unlist(bins)),
    points = as.integer(c(scorecard$base, scorecard$points))
  ))
}

# `bins_by_code` holds the zero-based bin of unseen categories, then that of
# each level. The unseen bin may hold thousands of rare levels, so more than
# `max_listed` are summarised as "(other)".
describe_category_bins <- function(levels, bins_by_code, max_listed = 10) {
  unseen_bin <- bins_by_code[[1]]
  has_comma <- grepl(",", levels, fixed = TRUE)
  levels[has_comma] <- encodeString(levels[has_comma], quote = '"')
  vapply(seq_len(max(bins_by_code) + 1) - 1, FUN.VALUE = "", function(bin) {
    members <- levels[bins_by_code[-1] == bin]
    if (bin != unseen_bin || identical(levels, c("FALSE", "TRUE"))) {
      return(toString(members))
    }
    toString(c(if (length(members) <= max_listed) members, "(other)"))
  })
}

describe_numeric_bins <- function(edges, field) {
  if (field$type == "ordered") {
    bins <- findInterval(seq_along(field$levels), edges)
    return(unname(vapply(split(field$levels, bins), toString, "")))
  }
  if (length(edges) == 0) {
    return("any value")
  }
  formatted <- format_edges(edges, field)
  c(
    paste("<", formatted[[1]]),
    sprintf("%s to < %s", formatted[-length(formatted)], formatted[-1]),
    paste(">=", formatted[[length(formatted)]])
  )
}

format_edges <- function(edges, field) {
  if (field$type == "date") {
    return(format(.Date(ceiling(edges))))
  }
  if (field$type == "time") {
    times <- .POSIXct(edges, field$zone %||% "UTC")
    return(format(times, usetz = TRUE, digits = 6))
  }
  numbers <- vapply(edges, format, "", digits = 15, scientific = 6)
  if (is.null(field$units)) numbers else paste(numbers, field$units)
}

print_scorecard <- function(rule) {
  scorecard <- build_scorecard_table(rule)
  variable_names <- replace(
    scorecard$variable,
    duplicated(scorecard$variable),
    ""
  )
  # Long category lists are wrapped, since truncation would lose bins.
  width <- max(
    getOption("width") - max(nchar(variable_names, "width")) - 12,
    20
  )
  bins <- strwrap(scorecard$bin, width, exdent = 2, simplify = FALSE)
  align_with_bins <- function(values) {
    lines <- character(sum(lengths(bins)))
    replace(lines, cumsum(lengths(bins)) - lengths(bins) + 1, values)
  }
  lines <- paste(
    format(c("Variable", align_with_bins(variable_names))),
    format(c("Bin", unlist(bins))),
    format(c("Points", align_with_bins(scorecard$points)), justify = "right"),
    sep = "  "
  )
  writeLines(c("", trimws(lines, "right"), "", format_totals(rule, scorecard)))
}

# Formats the risks at round totals that span the scorecard's range.
format_totals <- function(rule, scorecard) {
  total_range <- colSums(do.call(
    rbind,
    tapply(scorecard$points, scorecard$variable, range)
  ))
  totals <- unique(round(pretty(total_range, 6)))
  log_odds <- apply_calibrator(
    rule$calibrator,
    convert_points_to_log_odds(rule, totals)
  )
  cells <- format(
    rbind(totals, format_percent(signif(stats::plogis(log_odds), 2))),
    justify = "right"
  )
  c(
    paste(c("Total", "Risk "), apply(cells, 1, paste, collapse = " ")),
    strwrap(describe_point_scale(rule)),
    if (has_offset(rule$blueprint)) describe_offset_use(rule$blueprint)
  )
}

describe_offset_use <- function(blueprint) {
  center <- get_offset_center(blueprint)
  adjustment <- if (center != 0) {
    paste0(if (center > 0) ", minus " else ", plus ", abs(center), ",")
  }
  paste0("A row's offset", adjustment, " is added to those log-odds.")
}

describe_point_scale <- function(rule) {
  learner <- rule$learner
  paste0(
    "A total of ",
    learner$points,
    " is odds of ",
    learner$odds,
    " to 1 against, and ",
    signif(learner$doubling / get_scorecard_slope(rule), 6),
    " more points double that."
  )
}

convert_points_to_log_odds <- function(rule, totals) {
  learner <- rule$learner
  (learner$points - totals) / learner$doubling * log(2) - log(learner$odds)
}

# Returns each row's total, for `predict(type = "points")`. For a multiclass
# rule the result is a matrix with one column per class.
compute_scorecard_points <- function(rule, dataset) {
  if (is_multiclass(rule)) {
    return(do.call(
      cbind,
      lapply(rule$rules, compute_scorecard_points, dataset)
    ))
  }
  if (!is_scorecard(rule$learner)) {
    abort_input("Only a rule fitted with {.fn learner_scorecard} has points.")
  }
  scores <- predict_scores(rule, dataset)
  # Inverts the core's logarithmic compression of log-odds beyond this bound.
  max_linear_log_odds <- 20
  excess <- pmax(abs(scores) - max_linear_log_odds, 0)
  log_odds <- scores + sign(scores) * (expm1(excess) - excess)
  log_odds_per_point <- diff(convert_points_to_log_odds(rule, 0:1))
  as.integer(round(
    (log_odds - convert_points_to_log_odds(rule, 0)) / log_odds_per_point
  ))
}

get_scorecard_slope <- function(rule) {
  diff(apply_calibrator(rule$calibrator, c(0, 1)))
}
