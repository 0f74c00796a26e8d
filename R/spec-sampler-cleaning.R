#' Samplers that drop rows by their neighbours
#'
#' @description
#' These samplers choose which rows to drop by looking at each row's nearest
#' neighbours. They create no rows.
#'
#' The first four are cleaning rules. Use them to remove negative rows where the
#' classes overlap, often after SMOTE in a [sampler_chain()]. They keep every
#' positive row, or with more than two classes every row of the rarest. They do
#' not aim at a given share, and [balance()] tells you if they find nothing to
#' drop.
#'
#' * `sampler_tomek()` finds Tomek links: pairs of rows from different classes
#'   in which each is the other's nearest neighbour. It drops the negative row
#'   of each pair.
#' * `sampler_enn()`, edited nearest neighbours, drops each negative row that is
#'   outvoted, meaning that more than half of its nearest `neighbors` are of
#'   other classes.
#' * `sampler_ncl()`, the neighbourhood cleaning rule, does the same, and also
#'   drops the negative neighbours of each positive row that is outvoted.
#' * `sampler_oss()`, one-sided selection, picks one negative row at random. It
#'   keeps that row, and the negatives that are nearer to a positive than to it.
#'   Of those, it then drops any that are in Tomek links.
#'
#' `sampler_nearmiss()`, NearMiss, drops negative rows until the positives make
#' up `share`. It chooses by a row's mean distance from `neighbors` positives:
#'
#' * Version 1 keeps the negatives closest to their nearest positives.
#' * Version 2 keeps those closest to their farthest positives.
#' * Version 3 first lists each positive's nearest `neighbors` negatives. Of
#'   those, it keeps the ones farthest from their nearest positives. If the list
#'   is short, fewer negatives are left than `share` asks for.
#'
#' @inheritSection sampler_smote Distance
#' @inheritParams sampler_over
#' @param neighbors A whole number: how many nearest neighbours to look at.
#' @param repeated A flag: whether to repeat the rule until it drops nothing
#'   more, or would remove a whole class.
#' @param version A whole number: the version of NearMiss, 1, 2 or 3.
#' @inherit sampler_over return
#' @family samplers
#' @references Tomek, I. (1976). Two modifications of CNN. *IEEE Transactions on
#'   Systems, Man, and Cybernetics*, 6, 769-772.
#'
#'   Wilson, D. L. (1972). Asymptotic properties of nearest neighbor rules using
#'   edited data. *IEEE Transactions on Systems, Man, and Cybernetics*, 2,
#'   408-421.
#'
#'   Laurikkala, J. (2001). Improving identification of difficult small classes
#'   by balancing class distribution. *Artificial Intelligence in Medicine*,
#'   63-66.
#'
#'   Kubat, M. and Matwin, S. (1997). Addressing the curse of imbalanced
#'   training sets: one-sided selection. *International Conference on Machine
#'   Learning*, 179-186.
#'
#'   Zhang, J. and Mani, I. (2003). kNN approach to unbalanced data
#'   distributions. *ICML Workshop on Learning from Imbalanced Datasets*.
#' @examples
#' rare <- generate_gaussians(400, share = 0.1)
#' table(balance(y ~ ., rare, sampler_tomek())$y)
#' table(balance(y ~ ., rare, sampler_enn(repeated = TRUE))$y)
#' table(balance(y ~ ., rare, sampler_ncl())$y)
#' table(balance(y ~ ., rare, sampler_oss())$y)
#' table(balance(y ~ ., rare, sampler_nearmiss(version = 2))$y)
#' @export
sampler_tomek <- function() {
  new_spec("sampler", "tomek")
}

#' @rdname sampler_tomek
#' @export
sampler_enn <- function(neighbors = 3, repeated = FALSE) {
  new_spec(
    "sampler",
    "enn",
    neighbors = check_neighbors(neighbors),
    repeated = check_flag(repeated)
  )
}

#' @rdname sampler_tomek
#' @export
sampler_ncl <- function(neighbors = 3) {
  new_spec("sampler", "ncl", neighbors = check_neighbors(neighbors))
}

#' @rdname sampler_tomek
#' @export
sampler_oss <- function() {
  new_spec("sampler", "oss")
}

#' @rdname sampler_tomek
#' @export
sampler_nearmiss <- function(share = 0.5, neighbors = 3, version = 1) {
  new_spec(
    "sampler",
    "nearmiss",
    share = check_class_proportions(share),
    neighbors = check_neighbors(neighbors),
    version = check_count(version, max = 3)
  )
}
