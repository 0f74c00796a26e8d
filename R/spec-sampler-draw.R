# Drawing samples from a dataset outside run_jobs(), as balance() does.

check_sampler <- function(sampler, counts) {
  call_core(core_check_sampler(sampler, counts))
}

# The sampler with its R code, if any, in the form that the core calls.
as_core_sampler <- function(sampler, dataset, key) {
  map_chain_steps(sampler, function(step) {
    if (is.function(step$bandwidth)) {
      step$bandwidth <-
        wrap_bandwidth_function(step$bandwidth, names(dataset$columns), key)
    }
    step
  })
}

# Returns the sampled rows' `parents`, their `weights` (NULL if equal), and
# `columns`, with NULL for each column that is copied from the parents. With
# `provenance`, it also returns which rows are `synthetic`.
draw_sample_columns <- function(dataset, sampler, key, provenance = FALSE) {
  sampler <- as_core_sampler(sampler, dataset, key)
  control <- new_control()
  draw <- call_core(core_draw_sample(
    dataset,
    sampler,
    provenance,
    key,
    control
  ))
  names(draw$columns) <- names(dataset$columns)
  if (length(draw$weights) == 0) {
    draw["weights"] <- list(NULL)
  }
  draw
}

# A draw as a dataset, whose `source_rows` are the rows' parents.
draw_sample_dataset <- function(dataset, sampler, key) {
  draw <- draw_sample_columns(dataset, sampler, key)
  is_copied <- vapply(draw$columns, is.null, NA)
  copied <- update_dataset(dataset, columns = dataset$columns[is_copied])
  copied <- slice_dataset(copied, draw$parents)
  update_dataset(
    copied,
    columns = replace(draw$columns, is_copied, copied$columns),
    weights = draw$weights,
    source_rows = draw$parents
  )
}

# Whether the sampler has R code, which only the main thread may call.
has_r_code <- function(sampler) {
  is_r_step <- function(step) is.function(step$bandwidth)
  any(vapply(get_chain_steps(sampler), is_r_step, NA))
}

# The sampler for `class` against the rest: a `share` for each class, in the
# order of align_class_proportions(), is reduced to that of `class`.
binarize_sampler <- function(sampler, class) {
  map_chain_steps(sampler, function(step) {
    if (length(step[["share"]]) > 1) {
      step$share <- step$share[[class]]
    }
    step
  })
}
