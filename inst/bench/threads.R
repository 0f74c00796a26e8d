# What more cores could give. Each call is timed on one thread and on two. It is
# then run in a copy of the package that times every job of every loop, and
# replays them on imagined threads: see tools/trace/. Run it on an idle machine,
# from the root of the source tree.
#
#   Rscript inst/bench/threads.R
source("inst/bench/helpers.R")

install_tracing <- function() {
  copy <- tempfile()
  library <- tempfile()
  dir.create(copy)
  dir.create(library)
  file.copy(c("DESCRIPTION", "NAMESPACE", "R", "src"), copy, recursive = TRUE)
  base <- file.path(copy, "src", "core", "base")
  file.copy(Sys.glob("tools/trace/*"), base, overwrite = TRUE)
  install.packages(
    copy,
    library,
    NULL,
    INSTALL_opts = "--preclean",
    quiet = TRUE
  )
  library
}

# One run's seconds: on 1, 2, 16 and unlimited threads, and with only one busy.
trace_call <- function(call, variables) {
  options(rosebud.threads = 16)
  file <- tempfile()
  Sys.setenv(ROSEBUD_TRACE = file)
  gc()
  start <- Sys.time()
  eval(call, variables, asNamespace("rosebud"))
  elapsed <- as.numeric(Sys.time() - start, units = "secs")
  names <- c("one", "two", "sixteen", "unlimited", "alone", "replaying")
  loops <- colSums(read.table(file, col.names = names))
  outside <- elapsed - loops[["one"]] - loops[["replaying"]]
  outside + loops[names != "replaying"]
}

set.seed(1)
variables <- list(
  large = normal_data(1e5, 20, 0.05),
  small = normal_data(1e4, 20, 0.05)
)
variables$rule <- fit_balanced(y ~ ., variables$large)
calls <- alist(
  "the blend, 1e5 x 20" = fit_balanced(y ~ ., large),
  "assess() of the blend, 1e5 x 20" = assess(y ~ ., large),
  "assess() of the blend, 1e4 x 20" = assess(y ~ ., small),
  "assess() of a logit, 1e5 x 20" = assess(y ~ ., large, "logit"),
  "predict() of the blend, 1e5 x 20" = predict(rule, large),
  "default ROSE, 1e5 x 20" = balance(y ~ ., large)
)

on_threads <- function(threads) {
  options(rosebud.threads = threads)
  vapply(calls, seconds, 0, env = list2env(variables), times = 3)
}
timed <- list(one = on_threads(1), two = on_threads(2))
traced <- callr::r(
  function(calls, variables, trace_call) {
    t(sapply(calls, function(call) {
      apply(replicate(5, trace_call(call, variables)), 1, stats::median)
    }))
  },
  list(calls, variables, trace_call),
  libpath = c(install_tracing(), .libPaths())
)
publish(
  "threads",
  with(
    as.data.frame(traced),
    data.frame(
      call = names(calls),
      seconds = timed$one,
      gain_at_2 = timed$one / timed$two,
      replayed_at_2 = one / two,
      serial_share = alone / one,
      pieces = (one - alone) / (unlimited - alone),
      replayed_at_16 = one / sixteen
    )
  )
)
