# Validates a sampler's `share`: NULL, one number, or a vector named by class.
check_class_proportions <- function(share) {
  if (length(share) <= 1) {
    return(if (!is.null(share)) check_fraction(share))
  }
  class_names <- rlang::names2(share)
  if (
    !is.numeric(share) ||
      !all(nzchar(class_names)) ||
      anyDuplicated(class_names) > 0
  ) {
    abort_argument(share, "share", "one number, or a vector named by class")
  }
  share <- vapply(share, check_fraction, 0, arg = "share")
  if (abs(sum(share) - 1) > 1e-6) {
    abort_input("{.arg share} must sum to 1, not {format(sum(share))}.")
  }
  share
}

# Returns `sampler` with each named `share` vector in the order of `classes`.
align_class_proportions <- function(sampler, classes) {
  class_names <- as.character(classes$values)
  map_chain_steps(sampler, function(step) {
    share <- step[["share"]]
    if (length(share) > 1) {
      if (!setequal(names(share), class_names)) {
        abort_input(
          "{.arg share} names {.val {names(share)}}, but the classes are
           {.val {class_names}}."
        )
      }
      step$share <- share[class_names]
    }
    step
  })
}
