# Returns `rule` without resubstitution detection, for a test of arithmetic that
# evaluates it on its training rows.
drop_row_sketch <- function(rule) {
  if (is_multiclass(rule)) {
    rule$rules <- lapply(rule$rules, drop_row_sketch)
  }
  rule$row_sketch <- NULL
  rule
}
