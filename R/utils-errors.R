# Signals an input error. `message` is a cli template, so user-supplied text
# must enter it only through `{}`.
abort_input <- function(
  message,
  class = NULL,
  parent = NULL,
  env = parent.frame()
) {
  cli::cli_abort(
    message,
    class = c(class, "rosebud_error"),
    parent = parent,
    call = get_user_call(),
    .envir = env
  )
}

# Returns the outermost call to a function of this package.
get_user_call <- function() {
  for (frame in seq_len(sys.nframe())) {
    if (identical(environment(sys.function(frame)), topenv())) {
      return(sys.call(frame))
    }
  }
}

# Converts C++ exceptions to R errors. An InputError, by which the core rejects
# its data, and a failed allocation become input errors. Any other exception is
# an internal error.
call_core <- function(code) {
  withCallingHandlers(code, "C++Error" = function(error) {
    if (inherits(error, "std::bad_alloc")) {
      abort_input("There is not enough memory: an allocation failed.")
    }
    if (inherits(error, "rosebud::InputError")) {
      abort_input("{conditionMessage(error)}", "rosebud_refusal")
    }
    cli::cli_abort(
      c(
        "{conditionMessage(error)}",
        i = "This is an internal error in rosebud."
      ),
      class = "rosebud_fault",
      call = get_user_call()
    )
  })
}

# Evaluates user-supplied `code`. An error is rethrown as an input error that
# names `what`, with the original as its parent.
call_user <- function(code, what) {
  withCallingHandlers(code, error = function(error) {
    abort_input("{what} failed.", parent = error)
  })
}

require_package <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort_input("Install the {.pkg {package}} package {purpose}.")
  }
}

describe_value <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.object(x) || !is.atomic(x) || !is.null(dim(x))) {
    paste("an object of class", class(x)[[1]])
  } else if (length(x) %in% 1:4) {
    deparse1(x, control = "niceNames")
  } else {
    paste(format_count(length(x)), "values of type", typeof(x))
  }
}

format_count <- function(x) {
  format(x, big.mark = ",", scientific = FALSE, trim = TRUE)
}

format_percent <- function(x) {
  paste0(signif(100 * x, 3), "%")
}

describe_counts <- function(counts, unit = "rows") {
  counts <- format_count(counts)
  if (length(counts) > 2) {
    return(paste("classes of", toString(counts), unit))
  }
  paste(counts[[1]], "negative and", counts[[2]], "positive", unit)
}
