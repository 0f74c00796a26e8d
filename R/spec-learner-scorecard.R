#' A scorecard: whole points for a few bins of each variable
#'
#' @description
#' Fits the kind of rule that lenders and clinicians add up by hand. Use it when
#' people must be able to read and check the whole rule. Each useful variable is
#' divided into a few bins, and each bin has a whole number of points. A row's
#' total is the base plus the points of its bins, and more points mean a lower
#' risk.
#'
#' The total alone gives the risk. With the default scale, a total of 600 means
#' odds of 50 to 1 against being positive, and 620 means 100 to 1. In general
#' the risk is `1 / (1 + odds * 2^((total - points) / doubling))`.
#'
#' An `offset()` in the formula earns no points. It is added to the log-odds of
#' that risk.
#'
#' `print()` and `plot()` show the card. `tidy()` gives it as a table with the
#' columns `variable`, `bin` and `points`, whose first row is the base.
#' `predict(type = "points")` gives each row's total.
#'
#' @section How the card is made:
#' First an accurate model is fitted: a blend of [learner_ridge()] and of
#' [learner_boost()] with trees of two leaves. Both tune themselves on held-out
#' rows, which respect any groups and time. The card is then fitted to that
#' model's risks, which are far less noisy than the labels. This is known as
#' distillation.
#'
#' * **Variables** are added one at a time, up to 15, for as long as one brings
#'   the card noticeably closer to that model. They are listed in that order.
#' * **Numbers** are divided at round values. A bin includes its lower edge.
#' * **Categories** with similar risks share a bin. Those with fewer than 5
#'   rows, those beyond the 60 commonest and those unseen in training count as
#'   `(other)`.
#' * **Missing values** have a bin of their own. If the training rows say little
#'   about it, it has about the variable's average points.
#' * **The base** is set so that the mean risk equals the share of positives, as
#'   nearly as whole points allow.
#'
#' By default there is no sampler. If you give one, it is used only for the
#' first model. The card is not calibrated afterwards, and takes no `bags`. With
#' several classes there is a card for each against the rest, and a row's risks
#' are scaled to sum to 1.
#'
#' @section Monotone effects:
#' Use `monotone` when you know the direction of an effect. With
#' `monotone = c(debt = 1, income = -1)`, more debt never lowers a row's risk
#' and more income never raises it, whatever the row's other values. Each
#' variable named must be a number or an ordered factor, and must appear in the
#' formula as itself, not in a transformation or an interaction. Missing values
#' are not constrained, and may have any risk. With several classes, name the
#' one you mean as `positive`.
#'
#' @param bins A whole number from 2 to 50: the most bins of a variable, besides
#'   the one for missing values.
#' @param monotone A named numeric vector, or `NULL`: 1 for each variable with
#'   which the risk may only rise, and -1 for each with which it may only fall.
#' @param points,odds,doubling Numbers that set the scale. A total of `points`
#'   is `odds` to 1 against being positive, and `doubling` more points double
#'   those odds. A small `doubling` gives small points, but coarser rounding.
#' @inherit learner_logit return
#' @family learners
#' @examples
#' rare <- generate_gaussians(1000, share = 0.05)
#' card <- fit_balanced(y ~ ., rare, "scorecard")
#' card
#' predict(card, data.frame(x1 = c(-1, 2), x2 = c(0, NA)), type = "points")
#' @export
learner_scorecard <- function(
  bins = 8,
  monotone = NULL,
  points = 600,
  odds = 50,
  doubling = 20
) {
  new_spec(
    "learner",
    "scorecard",
    bins = check_count(bins, min = 2, max = 50),
    monotone = check_monotone(monotone),
    points = check_number(points, -1e6, 1e6),
    odds = check_number(odds, 1e-6, 1e6),
    doubling = check_number(doubling, 1, 1e4)
  )
}

is_scorecard <- function(learner) {
  identical(learner$kind, "scorecard")
}
