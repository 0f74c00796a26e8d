# Arithmetic on models' scores.

# From a vector of log-odds, or a list of them.
as_risks <- function(log_odds) {
  if (!is.list(log_odds)) {
    return(as_risks(list(log_odds))[[1]])
  }
  call_core(core_compute_risks(log_odds, new_control()))
}

# Users see a built-in learner's scores as probabilities.
to_display_scale <- function(scores, learner) {
  if (gives_log_odds(learner)) as_risks(scores) else scores
}

# From a list of each bag's scores.
average_bags <- function(by_bag, learner) {
  if (length(by_bag) == 1) {
    return(by_bag[[1]])
  }
  check_average(core_average_bags(by_bag, gives_log_odds(learner)))
}

check_average <- function(scores) {
  if (anyNA(scores)) {
    abort_input(
      "The learner scored one row as both -Inf and Inf in different bags, which
       have no average."
    )
  }
  scores
}

# A tree's pure leaf needs a pseudocount for its log-odds to be finite. It is
# NULL for other learners.
choose_pseudocount <- function(log_odds, learner) {
  if (get_traits(learner)$single_tree) {
    core_choose_pseudocount(unlist(log_odds))
  }
}

# Log-odds as if each class had this much more probability.
add_pseudocount <- function(log_odds, pseudocount) {
  if (is.null(pseudocount)) {
    return(log_odds)
  }
  core_add_pseudocount(log_odds, pseudocount)
}
