with_workers <- function(code) {
  previous <- future::plan(future::multisession, workers = 2)
  on.exit(future::plan(previous))
  code
}

# Evaluates `code` in the global environment, so that the functions it defines
# are serialized without their variables.
eval_in_global_env <- function(code) {
  eval(substitute(code), globalenv())
}
