# Like lapply(jobs, fun, ...), but on the workers of the current future plan, if
# it has any. `report` receives the number of completed jobs.
map_jobs <- function(jobs, fun, ..., report = ignore_progress) {
  if (length(jobs) > 1 && has_workers()) {
    return(map_on_workers(jobs, fun, list(...), report))
  }
  lapply(seq_along(jobs), function(i) {
    report(i - 1)
    fun(jobs[[i]], ...)
  })
}

has_workers <- function() {
  isNamespaceLoaded("future") && !inherits(future::plan(), "sequential")
}

map_on_workers <- function(jobs, fun, shared_args, report) {
  # Two chunks per worker balance the load, and send `shared_args` only twice.
  # Jobs are assigned round-robin because adjacent jobs tend to have similar
  # sizes.
  chunk_count <- min(length(jobs), 2 * future::nbrOfWorkers())
  chunks <- split(seq_along(jobs), rep_len(seq_len(chunk_count), length(jobs)))
  dependencies <- find_worker_dependencies(list(fun, shared_args))

  results <- vector("list", length(jobs))
  futures <- list()
  with_worker_errors({
    for (name in names(chunks)) {
      work <- list(
        run = run_chunk,
        jobs = jobs[chunks[[name]]],
        fun = fun,
        shared_args = shared_args
      )
      futures[[name]] <- future::future(
        quote(.rosebud_work$run(.rosebud_work)),
        substitute = FALSE,
        envir = globalenv(),
        seed = NULL,
        globals = c(list(.rosebud_work = work), dependencies$globals),
        packages = dependencies$packages
      )
    }
    for (name in names(chunks)) {
      results[chunks[[name]]] <- future::value(futures[[name]])
      report(sum(!vapply(results, is.null, NA)))
    }
  })
  results
}

run_chunk <- function(work) {
  rlang::local_options(rosebud.threads = 1)
  lapply(work$jobs, function(job) {
    rlang::exec(work$fun, job, !!!work$shared_args)
  })
}

with_worker_errors <- function(code) {
  rlang::try_fetch(code, FutureError = function(error) {
    abort_input(
      "A future worker stopped before it returned a result.",
      parent = error
    )
  })
}
