#' Logistic regression
#'
#' Fits the model of `glm(family = binomial)`. Use it when you need odds ratios,
#' with their intervals and tests: see [vcov()][vcov.rosebud_rule].
#'
#' By default it uses no sampler, and gives the coefficients of `glm()` except
#' in the cases below. Ordered factors get treatment contrasts, as other factors
#' do.
#'
#' @section Separation:
#' If a category has rows of only one class, or the predictors divide the
#' classes perfectly in some other way, the likelihood has no maximum. `glm()`
#' then returns a huge coefficient, and gives those rows a risk of almost
#' exactly 0 or 1.
#'
#' By default rosebud detects this, names the terms concerned, and fits Firth's
#' logistic regression with an added covariate (FLAC; Puhr and others, 2017).
#' That shrinks each coefficient towards 0: a great deal where the data say
#' little about it, and hardly at all elsewhere. The risks still average the
#' share of positives. Data without separation are never shrunk.
#'
#' Shrinking takes up to about ten times as long as the plain fit, and on large
#' data the penalty is only approximated. With more than about 450 coefficients
#' (or several thousand, if nearly all belong to one factor) it would take far
#' longer. The fit is then left unshrunk, and the message says so.
#'
#' @section Other awkward data:
#' * Of collinear columns the first is kept, and the others' coefficients are
#'   `NA`.
#' * With more coefficients than rows, many fits are equally good. The one with
#'   the smallest coefficients (least norm) is taken, and a message says so.
#'   It is shrunk only if `firth = TRUE`. [learner_ridge()] suits such data
#'   better.
#' * A missing number is filled with the training rows' mean, and an extra
#'   coefficient estimates the effect of its being missing. A missing category
#'   is a category of its own.
#' * An infinite number is replaced by the training rows' lowest or highest
#'   finite value.
#' * A category unseen in training gets the average of the categories' effects
#'   over the training rows.
#'
#' A factor with more than 100 categories is handled first, by a faster method.
#' So if another column is collinear with it, the factor is the one kept. Apart
#' from that factor, a model may have at most 5,000 coefficients, unless it has
#' at most 5,000 rows.
#'
#' @param firth A flag, or `NULL` to shrink only under separation. `TRUE` always
#'   uses Firth's (1993) penalised likelihood in its original form. That removes
#'   most of the bias that few positives give the coefficients, but raises small
#'   risks a little. `FALSE` never shrinks. The penalty matters less the more
#'   rows there are, so a sampler changes its effect. For this purpose weights
#'   are scaled to average 1 in the rarer class, and a row with a count is taken
#'   as that many rows.
#' @references Firth, D. (1993). Bias reduction of maximum likelihood estimates.
#'   *Biometrika*, 80, 27-38.
#'
#'   Puhr, R. and others (2017). Firth's logistic regression with rare events:
#'   accurate effect estimates and predictions? *Statistics in Medicine*.
#'   \doi{10.1002/sim.7273}
#' @return A learner: a list of settings to pass as the `learner` of
#'   [fit_balanced()] or [assess()], which do the fitting. For a built-in
#'   learner with its default settings, you can pass just its name, such as
#'   `"logit"`.
#' @family learners
#' @examples
#' rare <- generate_gaussians(500, share = 0.1)
#' coef(fit_balanced(y ~ ., rare, "logit"))
#' coef(fit_balanced(y ~ ., rare, learner_logit(firth = TRUE)))
#'
#' # No positive is rural, so that coefficient has no finite estimate.
#' rare$rural <- rare$y == "negative" & runif(500) < 0.05
#' coef(fit_balanced(y ~ ., rare, "logit"))
#' @export
learner_logit <- function(firth = NULL) {
  new_spec("learner", "logit", firth = if (!is.null(firth)) check_flag(firth))
}
