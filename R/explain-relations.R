#' List the relations that synthetic rows keep
#'
#' Real rows obey constraints: a total is the sum of its parts, or a non-smoker
#' smokes no packs. [sampler_rose()], on its default rank scale, and the
#' [sampler_smote()] family look for such relations, and keep them in every
#' synthetic row. Use `row_relations()` to check that they have found the ones
#' that matter in your data. In [assess()] and [fit_balanced()], relations are
#' found in the training rows alone.
#'
#' @section What is looked for:
#' Each synthetic row is made from one real row, called its parent.
#'
#' * `"copied"`: a numeric column that stands for a category, and so keeps the
#'   parent's value. It has at most three values, or belongs to a set of
#'   contrasts, or the formula uses it as a code or a cycle, as in `factor(x)`.
#'   Dummy variables therefore stay mutually exclusive, however they are coded.
#'   ROSE also copies coarse columns, such as small counts and ratings, as long
#'   as a finer one is left to vary.
#' * `"sum"`: a column that is an exact sum or multiple of others, with or
#'   without a constant. It is recomputed from them. But ROSE gives only values
#'   that occur in the data, and a recomputed total of, say, amounts of money
#'   would seldom be one of those. In that case it copies all the sum's columns
#'   from the real row, unless that would leave nothing to vary.
#' * `"order"`: a column that never exceeds another, although their ranges
#'   overlap. The smallest gap between the two is kept too.
#' * `"range"`: a column whose range within the levels of a category or flag is
#'   narrower than chance would make it, as when a flag implies a zero.
#' * `"zero"`: a column that is zero whenever another is.
#' * `"line"`: a column that is close to a linear function of others, where some
#'   of the columns are skewed. ROSE adds its noise to ranks, which would blur
#'   such a line, so it keeps a synthetic row's residual close to its parent's.
#'   The linear regression must explain more than half of the column's variance,
#'   and fit clearly better than the same regression on the columns' normal
#'   scores.
#' * `"edge"`: a value at which the rate of a class changes sharply, as at a
#'   limit, on each side of a narrow peak, or in a gap between the classes.
#'   Noise would blur the change, so ROSE keeps a synthetic row on the same side
#'   as its parent. A row that would cross keeps its parent's value in that
#'   column, and in those strongly correlated with it. To count as an edge, the
#'   odds of the class just below and just above it must differ at least
#'   twofold, by far more than chance would explain, and more steeply than in a
#'   smooth trend.
#'
#' Where a synthetic row would break a relation, the columns concerned keep the
#' parent's values. A missing value never counts as breaking one. A numeric
#' column also keeps its average dependence on the row's categories and copied
#' columns, though that is not listed.
#'
#' @section Limits:
#' Products, ratios, rounded sums and relations that hold only within a category
#' are not looked for. Sums, orders and zeros need at least 20 rows. Edges are
#' sought in at most 12,000 rows, shared among the classes, and allow for
#' `weights`.
#'
#' In wide data, a column's position matters. Beyond 1,000 columns, each is
#' compared only with the nearest 100 or more on either side. A sum is sought
#' among neighbouring columns: up to 256, or half as many as there are rows.
#'
#' @inheritParams balance
#' @return A tibble with a row for each relation, and the columns `kind` (one of
#'   those below), `column` (the column that it constrains) and `relation` (the
#'   relation in words).
#' @examples
#' visits <- data.frame(day = rpois(300, 9), night = rpois(300, 4))
#' visits$total <- visits$day + visits$night
#' visits$smokes <- rbinom(300, 1, 0.3)
#' visits$packs <- visits$smokes * runif(300, 1, 40)
#' visits$y <- rbinom(300, 1, 0.1)
#' row_relations(y ~ ., visits)
#'
#' # Fraud is common between 13:00 and 14:00.
#' sales <- data.frame(hour = runif(3000, 0, 24))
#' sales$fraud <- runif(3000) < ifelse(floor(sales$hour) == 13, 0.4, 0.01)
#' row_relations(fraud ~ hour, sales)
#' @export
row_relations <- function(formula, data, positive = NULL, weights = NULL) {
  dataset <- read_sampling_data(formula, data, positive, weights)$dataset
  detected <- call_core(core_find_relations(dataset, new_control()))
  copied_indices <- setdiff(
    which(is_numeric_kind(dataset$kinds)),
    detected$free
  )
  relations <- c(
    lapply(copied_indices, function(j) list(kind = "copied", columns = j)),
    detected$relations
  )
  column_names <- names(dataset$columns)
  as_tibble(list(
    kind = vapply(relations, `[[`, "", "kind"),
    column = vapply(
      relations,
      function(x) column_names[x$columns[[1]]],
      ""
    ),
    relation = vapply(relations, describe_relation, "", dataset$columns)
  ))
}

# `relation$columns` indexes `columns`, and starts with the constrained column.
describe_relation <- function(relation, columns) {
  columns <- columns[relation$columns]
  column_names <- names(columns)
  paste(
    column_names[[1]],
    switch(
      relation$kind,
      copied = "is the parent's",
      sum = paste("=", describe_sum(relation$numbers, column_names[-1])),
      order = paste("<=", column_names[[2]]),
      range = paste("stays in its range for each", column_names[[2]]),
      line = paste("follows its line in", toString(column_names[-1])),
      edge = paste(
        "stays on its side of",
        describe_edges(relation$numbers, columns[[1]])
      ),
      zero = paste("is 0 where", column_names[[2]], "is 0")
    )
  )
}

describe_edges <- function(edges, column) {
  if (inherits(column, c("Date", "POSIXct"))) {
    attributes(edges) <- attributes(unname(column))
    return(toString(format(edges)))
  }
  toString(vapply(edges, format, "", digits = 6))
}

# `coefficients` has the intercept, and then one value for each of
# `column_names`.
describe_sum <- function(coefficients, column_names) {
  magnitudes <- as.character(signif(abs(coefficients), 6))
  multipliers <- ifelse(magnitudes[-1] == "1", "", paste(magnitudes[-1], "* "))
  terms <- c(magnitudes[[1]], paste0(multipliers, column_names))
  is_nonzero <- coefficients != 0
  is_negative <- coefficients[is_nonzero] < 0
  signs <- ifelse(is_negative, " - ", " + ")
  signs[[1]] <- if (is_negative[[1]]) "-" else ""
  paste0(signs, terms[is_nonzero], collapse = "")
}
