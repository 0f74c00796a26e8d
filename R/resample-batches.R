# A batch is the jobs that can share their samples, as one Job of
# src/core/evaluate/jobs.h. It has their plan_fits(), and:
#   job, job_indices  the first of them, and the indices of all
#   learners
#   split_range       the first and last split to run
#   dataset, derivation  the dataset, with any terms that are computed once
group_jobs <- function(jobs, split_count) {
  plans <- lapply(jobs, plan_fits)
  signatures <- Map(
    function(job, plan) list(plan, job$key, job$sampler, job$dataset),
    jobs,
    plans
  )
  # identical() need not read a dataset that two jobs share. Hashing would.
  first_indices <- vapply(signatures, FUN.VALUE = 0L, function(signature) {
    Position(function(other) identical(other, signature), signatures)
  })
  lapply(unname(split(seq_along(jobs), first_indices)), function(indices) {
    job <- jobs[[indices[[1]]]]
    plan <- plans[[indices[[1]]]]
    derived <- if (!is.null(plan$as_matrix)) {
      fit_derivation(job$dataset, job$blueprint, plan$as_matrix)
    }
    batch <- list(
      job = job,
      job_indices = indices,
      learners = lapply(jobs[indices], `[[`, "learner"),
      split_range = c(1, split_count),
      dataset = derived$dataset %||% job$dataset,
      derivation = derived$derivation
    )
    c(plan, batch)
  })
}

# How a job's fits are run:
#   uses_callback   whether the core calls fit_model() for each
#   calls_r         whether it calls R for any reason, and so on one thread
#   as_matrix       if the formula's terms are computed once, in which form
#   bag_range       the first and last bag
#   draws           that each bag pools; 0 for one plain draw
#   samples_itself  whether the learner draws the samples
plan_fits <- function(job) {
  learner <- get_traits(job$learner)
  sampler <- get_traits(job$sampler)
  applies_terms <- learner$builtin && has_terms(job$blueprint)
  derives_once <- applies_terms && can_derive_once(job)
  uses_callback <- !learner$builtin || (applies_terms && !derives_once)
  is_bagged <- !learner$bags_itself && (learner$random || sampler$random)
  list(
    uses_callback = uses_callback,
    calls_r = uses_callback || has_r_code(job$sampler),
    as_matrix = if (derives_once) has_coefficients(job$learner),
    bag_range = c(1, if (is_bagged) job$bags else 1),
    draws = if (learner$linear && sampler$random) job$draws else 0,
    samples_itself = learner$samples_itself
  )
}

# Terms that learn nothing can be computed once, unless the sampler must see the
# columns behind them. ROSE on the rank scale treats a column and a function of
# it alike, so it needs only that no column feeds two terms.
can_derive_once <- function(job) {
  blueprint <- job$blueprint
  if (any(pluck_field(blueprint$derived, "learns", NA))) {
    return(FALSE)
  }
  samples_itself <- get_traits(job$learner)$samples_itself
  if (samples_itself || !reads_predictors(job$sampler)) {
    return(TRUE)
  }
  inputs <- lapply(get_used_variables(blueprint$terms), function(variable) {
    intersect(find_free_variables(variable), names(blueprint$schema))
  })
  all(
    identical(job$sampler[["scale"]], "rank"),
    !has_coefficients(job$learner) | attr(blueprint$terms, "order") == 1,
    lengths(inputs) == 1,
    !duplicated(inputs),
    lengths(lapply(blueprint$derived, `[[`, "field")) > 0
  )
}

count_fits <- function(batch) {
  (diff(batch$split_range) + 1) *
    (diff(batch$bag_range) + 1) *
    length(batch$learners)
}
