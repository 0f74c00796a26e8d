max_thread_count <- 1024

# Execution settings for the core: the number of `threads`, and the `report`
# callback for progress.
new_control <- function(report = ignore_progress, is_serial = FALSE) {
  threads <- getOption("rosebud.threads") %||% count_available_cores()
  list(
    threads = check_count(
      if (is_serial) 1 else threads,
      max = max_thread_count,
      arg = "rosebud.threads"
    ),
    report = report
  )
}

# availableCores() takes milliseconds, so its result is cached until the process
# id or the option `mc.cores` (a worker's limit) changes.
count_available_cores <- local({
  cached_key <- NULL
  core_count <- NULL
  function() {
    cache_key <- list(Sys.getpid(), getOption("mc.cores"))
    if (!identical(cache_key, cached_key)) {
      core_count <<- min(parallelly::availableCores(), max_thread_count)
      cached_key <<- cache_key
    }
    core_count
  }
})

ignore_progress <- function(completed_count) NULL

# Returns a callback that takes the number of completed steps. Its progress bar
# is created on the first call, so fast operations have no overhead, and closes
# when `env` exits. `show` is a flag, or a callback to return instead.
new_progress <- function(
  total,
  show = TRUE,
  env = parent.frame(),
  name = "Fitting"
) {
  if (is.function(show)) {
    return(show)
  }
  if (!show) {
    return(ignore_progress)
  }
  force(env)
  bar <- NULL
  function(completed_count) {
    bar <<- bar %||%
      cli::cli_progress_bar(
        name,
        total = total,
        auto_terminate = FALSE,
        current = FALSE,
        .envir = env
      )
    cli::cli_progress_update(set = completed_count, id = bar)
  }
}
