#' Apply several samplers in turn
#'
#' Combines samplers into one, in which each works on the output of the one
#' before. The usual use is SMOTE followed by a cleaning rule, such as
#' [sampler_enn()], which removes negative rows that lie among the positives.
#'
#' Each output row can still be traced to one row of the original data, with
#' `provenance` in [balance()]. With more than two classes, a cleaning rule
#' keeps every row of the class that was rarest before the chain began.
#'
#' @param ... Samplers, or strings that name them, or lists of these.
#' @inherit sampler_over return
#' @family samplers
#' @examples
#' rare <- generate_gaussians(400, share = 0.1)
#' chain <- sampler_chain(sampler_smote(share = 0.3), "enn")
#' out <- balance(y ~ ., rare, chain, provenance = TRUE)
#' table(out$y, synthetic = out$.synthetic)
#' @export
sampler_chain <- function(...) {
  samplers <- vctrs::list_unchop(lapply(unname(list(...)), function(x) {
    if (is.character(x) || rlang::is_bare_list(x)) as.list(x) else list(x)
  }))
  if (length(samplers) == 0) {
    abort_input("{.arg ...} must contain at least one sampler, but is empty.")
  }
  steps <- lapply(unname(samplers), function(x) {
    get_chain_steps(as_spec(x, "sampler"))
  })
  new_spec("sampler", "chain", samplers = do.call(c, steps))
}

# Returns the steps of a chain, or `list(sampler)` for any other sampler.
get_chain_steps <- function(sampler) {
  sampler[["samplers"]] %||% list(sampler)
}

map_chain_steps <- function(sampler, modify) {
  if (sampler$kind != "chain") {
    return(modify(sampler))
  }
  sampler$samplers <- lapply(sampler$samplers, modify)
  sampler
}

# A chain has each trait that any step has, except `identity`, which requires
# all steps.
combine_chain_traits <- function(chain) {
  step_traits <- lapply(chain$samplers, get_traits)
  traits <- Reduce(function(a, b) Map(`||`, a, b), step_traits)
  traits$identity <- all(vapply(step_traits, `[[`, NA, "identity"))
  traits
}

# Sets the parameter `name` to `value` in the first step that has it.
update_chain_step <- function(sampler, name, value) {
  has_setting <- vapply(
    get_chain_steps(sampler),
    function(step) name %in% names(step),
    NA
  )
  setting <- rlang::set_names(list(value), name)
  modify <- function(step) rlang::exec(update_spec, step, "sampler", !!!setting)
  if (sampler$kind != "chain" || !any(has_setting)) {
    return(modify(sampler))
  }
  step_index <- which.max(has_setting)
  sampler$samplers[[step_index]] <- modify(sampler$samplers[[step_index]])
  sampler
}
