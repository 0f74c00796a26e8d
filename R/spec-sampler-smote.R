#' SMOTE and its variants
#'
#' @description
#' SMOTE (the synthetic minority over-sampling technique) keeps every row, and
#' adds synthetic rows to each class that has less than its target share. Use it
#' when you want new rows that lie between real ones. Each lies at a random
#' point on the line from a real row, its parent, to one of the parent's nearest
#' `neighbors` in the same class. The variants differ in how they choose
#' parents:
#'
#' * `sampler_smote()` draws them from the whole class.
#' * `sampler_borderline()`, Borderline-SMOTE, draws them from the border
#'   between the classes: the rows for which half or more, but not all, of the
#'   nearest `voters` are of other classes.
#' * `sampler_adasyn()`, adaptive synthetic sampling (ADASYN), draws each row in
#'   proportion to how many of its nearest `neighbors` are of other classes.
#'
#' The last two give an error if no row of a class that must grow qualifies.
#'
#' Columns of whole numbers stay whole. Categories are copied from the parent,
#' and so is any value that is missing in the parent or the neighbour. If a
#' numeric column depends on a category, the neighbour's value is first adjusted
#' to what it would be in the parent's category. Synthetic rows keep the
#' relations that [row_relations()] describes.
#'
#' @section Distance:
#' Neighbours are found by Euclidean distance. Each numeric predictor is divided
#' by its standard deviation over the rows searched, and a missing value counts
#' as the mean. Each category that differs adds as much as a difference of one
#' standard deviation, as in SMOTE-NC, the variant for mixed data. A row is
#' never its own neighbour, but a duplicate of it can be. Ties go to the earlier
#' row. Weights affect neither the distances nor the counts of neighbours.
#'
#' The search is exact for up to 25,000 rows, and more generally while the rows
#' that need neighbours, times the rows searched, are at most 625 million.
#' Beyond that it is approximate: a k-d tree groups the rows into cells, and
#' each row is compared only with 8,192 or more rows from the nearest cells.
#' With few predictors this still finds the true neighbours;
#' `vignette("benchmarks")` measures it on large real data. The search uses no
#' random numbers, and its memory grows in proportion to the rows.
#'
#' @inheritSection sampler_over Several classes
#' @inheritParams sampler_over
#' @param neighbors A whole number: how many of a parent's nearest neighbours a
#'   synthetic row may be drawn towards.
#' @param voters A whole number: how many nearest neighbours, of any class,
#'   decide whether a row is on the border.
#' @inherit sampler_over return
#' @family samplers
#' @references Chawla, N. V., Bowyer, K. W., Hall, L. O. and Kegelmeyer, W. P.
#'   (2002). SMOTE: synthetic minority over-sampling technique. *Journal of
#'   Artificial Intelligence Research*, 16, 321-357.
#'
#'   Han, H., Wang, W.-Y. and Mao, B.-H. (2005). Borderline-SMOTE: a new
#'   over-sampling method in imbalanced data sets learning. *Advances in
#'   Intelligent Computing*, 878-887.
#'
#'   He, H., Bai, Y., Garcia, E. A. and Li, S. (2008). ADASYN: adaptive
#'   synthetic sampling approach for imbalanced learning. *International Joint
#'   Conference on Neural Networks*, 1322-1328.
#' @examples
#' rare <- generate_gaussians(400, share = 0.1)
#' table(balance(y ~ ., rare, sampler_smote())$y)
#' table(balance(y ~ ., rare, sampler_borderline(share = 0.3))$y)
#' table(balance(y ~ ., rare, sampler_adasyn())$y)
#' @export
sampler_smote <- function(share = 0.5, neighbors = 5) {
  new_spec(
    "sampler",
    "smote",
    share = check_class_proportions(share),
    neighbors = check_neighbors(neighbors)
  )
}

#' @rdname sampler_smote
#' @export
sampler_borderline <- function(share = 0.5, neighbors = 5, voters = 10) {
  new_spec(
    "sampler",
    "borderline",
    share = check_class_proportions(share),
    neighbors = check_neighbors(neighbors),
    voters = check_count(voters, 2, limits$neighbors)
  )
}

#' @rdname sampler_smote
#' @export
sampler_adasyn <- function(share = 0.5, neighbors = 5) {
  new_spec(
    "sampler",
    "adasyn",
    share = check_class_proportions(share),
    neighbors = check_neighbors(neighbors)
  )
}

check_neighbors <- function(neighbors) {
  check_count(neighbors, max = limits$neighbors)
}
