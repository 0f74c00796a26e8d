# The central objects are classed lists with declared fields. `types` is a
# character vector that gives each field's type: a class, a typeof(), "numeric",
# "any", or a scalar "flag", "number" or "string". A final "?" allows NULL.

new_object <- function(fields, class, types) {
  class(fields) <- class
  check_field_names(fields, types)
  validate_fields(fields, types)
}

update_object <- function(object, changes, types) {
  check_field_names(changes, types)
  object[names(changes)] <- changes
  validate_fields(object, types)
}

check_field_names <- function(fields, types) {
  is_declared <- names(fields) %in% names(types)
  if (sum(is_declared) < length(fields)) {
    abort_internal("Unknown field {.field {names(fields)[!is_declared]}}.")
  }
}

# The core compares the types, since predicting one row creates several objects.
validate_fields <- function(object, types) {
  name <- core_find_invalid_field(object, types)
  if (nzchar(name)) {
    abort_internal(
      "Field {.field {name}} of {.cls {class(object)[[1]]}} must have the type
       {.val {types[[name]]}}, not {describe_value(object[[name]])}."
    )
  }
  object
}

# A violated invariant, which no input should cause.
abort_internal <- function(message, env = parent.frame()) {
  cli::cli_abort(
    c(message, i = "This is a fault in rosebud."),
    class = "rosebud_fault",
    call = get_user_call(),
    .envir = env
  )
}
