# The traits of each kind of spec, and of each metric. The core declares those
# of samplers, learners and metrics.
registry <- new.env()

# "rset" is rsample's splits, "inner" the splits within a training set, and
# "rule" new rows for a fitted rule.
estimator_traits <- list(
  resubstitution = c(reuses_rows = TRUE),
  holdout = c(reuses_rows = FALSE),
  rose = c(reuses_rows = TRUE),
  cv = c(reuses_rows = FALSE),
  boot = c(reuses_rows = FALSE),
  time = c(reuses_rows = FALSE),
  rset = c(reuses_rows = FALSE),
  inner = c(reuses_rows = FALSE),
  rule = c(reuses_rows = FALSE)
)

fill_registry <- function() {
  traits <- c(core_list_traits(), list(estimator = estimator_traits))
  registry$traits <- lapply(traits, lapply, as.list)
  registry$kinds <- Map(
    function(role, kinds) {
      kinds[paste0(role, "_", kinds) %in% names(topenv())]
    },
    names(traits),
    lapply(traits, names)
  )
  registry$metrics <- vctrs::new_data_frame(core_list_metrics())
}

get_role <- function(spec) {
  substring(class(spec)[[2]], nchar("rosebud_") + 1)
}

get_traits <- function(spec) {
  UseMethod("get_traits")
}

#' @export
get_traits.rosebud_spec <- function(spec) {
  registry$traits[[get_role(spec)]][[spec$kind]]
}

#' @export
get_traits.rosebud_chain_sampler <- function(spec) {
  combine_chain_traits(spec)
}

# Whether each kind of estimator scores rows that it trained on.
reuses_rows <- function(kinds) {
  pluck_field(estimator_traits[kinds], "reuses_rows", NA)
}

# The kinds that have a constructor, and so can be named by a string.
get_spec_kinds <- function(role) {
  registry$kinds[[role]]
}

# The value of `trait` for each name in `metric`.
get_metric_trait <- function(metric, trait) {
  registry$metrics[[trait]][match(metric, registry$metrics$name)]
}

# The names of the metrics that are computed from "ranks", "risks" or "classes".
get_metric_names <- function(input = c("ranks", "risks", "classes")) {
  registry$metrics$name[registry$metrics$input %in% input]
}
