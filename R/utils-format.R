# Stored in every rule and result. CONTRIBUTING.md says when to increment it.
format_version <- 4L

check_format_version <- function(version, object_name) {
  if (!rlang::is_scalar_integerish(version, finite = TRUE) || version < 1) {
    abort_input(
      "The {object_name} is damaged: its format version must be a positive
       integer, not {describe_value(version)}."
    )
  }
  if (version > format_version) {
    abort_input(c(
      "The {object_name} has format version {version}, and this rosebud reads
       up to version {format_version}.",
      i = "Update rosebud to open it."
    ))
  }
}

# Returns the details of `result` in the current format. The assess layer
# defines the method, in R/assess-migrate.R.
migrate_details <- function(result) {
  UseMethod("migrate_details")
}

# Renames the fields of `saved`. `new_names` has the form c(old = "new").
rename_fields <- function(saved, new_names) {
  indices <- match(names(new_names), names(saved), nomatch = 0)
  if (any(indices > 0)) {
    names(saved)[indices] <- new_names[indices > 0]
  }
  saved
}
