# What a learner can do, and what it requires of the data and the sampler.

# Whether the core fits it. The others are a user's R code, or select a learner.
is_builtin <- function(learner) {
  get_traits(learner)$builtin
}

# If FALSE, the learner's scores are only known to increase with the risk.
gives_log_odds <- function(learner) {
  get_traits(learner)$gives_risks
}

# Whether the learner's log-odds, after this sampler, are at the population's
# level.
gives_risks <- function(learner, sampler) {
  traits <- get_traits(learner)
  traits$gives_risks && (traits$samples_itself || get_traits(sampler)$identity)
}

has_coefficients <- function(learner) {
  traits <- get_traits(learner)
  traits$linear || traits$linear_in_scores
}

# Whether a fit is one tree, and so has few distinct risks.
is_single_tree <- function(learner, sampler, bags) {
  get_traits(learner)$single_tree && (bags == 1 || !get_traits(sampler)$random)
}

# Replaces each selector in `learners` by its candidates, recursively.
get_leaf_learners <- function(learners) {
  leaves <- lapply(unname(learners), function(learner) {
    candidates <- learner[["candidates"]]
    if (is.null(candidates)) list(learner) else get_leaf_learners(candidates)
  })
  unlist(leaves, recursive = FALSE)
}

# A list of the one sampler that a learner has by default, named by its label.
get_default_sampler <- function(learner) {
  UseMethod("get_default_sampler")
}

#' @export
get_default_sampler.rosebud_learner <- function(learner) {
  if (get_traits(learner)$single_tree || !is_builtin(learner)) {
    list(rose = sampler_rose())
  } else {
    list(none = sampler_none())
  }
}

# What reading the data depends on: whether any learner needs the formula's
# terms applied for it, and whether all can take very many categories.
get_data_needs <- function(learners) {
  traits <- lapply(get_leaf_learners(learners), get_traits)
  list(
    any_builtin = any(pluck_field(traits, "builtin", NA)),
    all_ensembles = all(pluck_field(traits, "ensemble", NA))
  )
}

check_learner_use <- function(learner, class_count, bags) {
  if (!is.null(learner$monotone) && class_count > 2) {
    abort_input(c(
      "{.arg monotone} is for two classes, but the response has {class_count}.",
      i = "Name the class whose risk it constrains with {.arg positive}."
    ))
  }
  if (is_scorecard(learner) && isTRUE(bags > 1)) {
    abort_input("{.arg bags} must be 1 for a scorecard, not {bags}.")
  }
}

# Checks that the learners, samplers and response support the formula's offset.
check_offset_use <- function(blueprint, learners, samplers) {
  find_kind <- function(specs, ...) {
    Find(function(spec) any(unlist(get_traits(spec)[c(...)])), specs)$kind
  }
  tree <- find_kind(get_leaf_learners(learners), "single_tree")
  sampler <- find_kind(samplers, "makes_values", "searches")
  problem <- if (!is.null(tree)) {
    "A single tree, such as {.val {tree}}, cannot take an offset."
  } else if (!is.null(sampler)) {
    "The {.val {sampler}} sampler cannot honour an offset: it treats rows as
     alike whatever theirs are."
  } else if (length(blueprint$classes$values) > 2) {
    "An offset is for two classes. Name one class in {.arg positive}."
  } else if (length(attr(blueprint$terms, "term.labels")) == 0) {
    "{.arg formula} has an offset, but no predictors."
  }
  if (!is.null(problem)) {
    abort_input(c(
      problem,
      i = "The logit, the ensembles and the scorecard take an offset, with no
           sampler or with one that copies rows."
    ))
  }
}

# Makes the learner's fit estimate the covariance of its coefficients too.
request_covariance <- function(learner) {
  learner$covariance <- TRUE
  learner
}
