# Times each verb through each interface, in CPU seconds on one thread: beside
# its nearest peer on 500 and 10,000 rows of five kinds of data, and then on ten
# times the rows. It needs C50, ROSE, themis, and what `make check-all` does.
#
#   Rscript inst/bench/interfaces.R [pattern of interfaces] [pattern of inputs]
source("inst/bench/helpers.R")
source("inst/bench/interface-list.R")
options(rosebud.threads = 1)
for (package in c("C50", "glmnet", "ranger", "themis", "xgboost")) {
  loadNamespace(package)
}
patterns <- c(commandArgs(trailingOnly = TRUE), "", "")

inputs <- list(
  # Past its 9,857 rows, a loan comes again with another income, and with the
  # outcome of another of its grade: a booster would go on learning copies.
  loans = function(rows) {
    loans <- as.data.frame(modeldata::lending_club)
    loans <- loans[sample(rep_len(sample(nrow(loans)), rows)), ]
    income <- loans$annual_inc * runif(rows, 0.9, 1.1)
    rest <- setdiff(names(loans), c("annual_inc", "int_rate", "Class"))
    y <- factor(as.integer(loans$Class == "bad"))
    if (rows > 1e4) {
      y <- ave(y, loans$sub_grade, FUN = sample)
    }
    droplevels(data.frame(
      x1 = log1p(income),
      x2 = loans$int_rate,
      loans[rest],
      y
    ))
  },
  categories = function(rows) {
    data <- normal_data(rows, 4, 0.05)
    codes <- lapply(c(a = 5, b = 20, c = 100), sample, rows, TRUE)
    data.frame(data[1:4], lapply(codes, factor), data["y"])
  },
  columns = function(rows) normal_data(rows, 100, 0.05),
  duplicates = function(rows) {
    data <- normal_data(rows, 4, 0.05)
    data.frame(round(data[1:4]), data["y"])
  },
  missing = function(rows) {
    data <- normal_data(rows, 20, 0.05)
    data[3:20] <- lapply(data[3:20], \(x) replace(x, runif(rows) < 0.01, NA))
    data
  }
)

quietly <- function(call, env) {
  suppressWarnings(suppressMessages(eval(call, env)))
}

# The better of two timings, each of enough calls for the clock to resolve. The
# calls run in the global environment, where ROSE looks its data up again.
cpu_seconds <- function(call) {
  clock <- function(times) {
    start <- proc.time()
    for (i in seq_len(times)) {
      quietly(call, globalenv())
    }
    sum((proc.time() - start)[1:2]) / times
  }
  first <- clock(1)
  if (first > 1.5) {
    return(first)
  }
  times <- ceiling(0.03 / max(first, 0.0005))
  min(clock(times), if (times == 1) first else clock(times))
}

time_interfaces <- function(interfaces, input, rows) {
  with_peer <- rows < 1e5
  set.seed(1)
  data <- inputs[[input]](rows)
  rule <- quietly(
    quote(fit_balanced(y ~ ., data, "logit", "none")),
    environment()
  )
  model <- if (with_peer) quietly(quote(glm_of(data)), environment())
  shared <- list(data = data, rule = rule, model = model)
  list2env(c(shared, list(risks = predict(rule, data))), globalenv())
  times <- lapply(interfaces, function(interface) {
    quietly(interface$given, globalenv())
    # Some peers refuse some inputs, such as missing values.
    peer <- if (with_peer) {
      tryCatch(cpu_seconds(interface$peer), error = \(e) NA)
    }
    data.frame(
      interface = interface$name,
      peer = interface$peer_name,
      input,
      rows,
      seconds = cpu_seconds(interface$ours),
      peer_seconds = peer %||% NA
    )
  })
  do.call(rbind, times)
}

interfaces <- c(sampling_interfaces, fitting_interfaces, using_interfaces)
interfaces <- Filter(\(x) grepl(patterns[[1]], x$name), interfaces)
runs <- expand.grid(
  rows = c(500, 1e4, 1e5),
  input = grep(patterns[[2]], names(inputs), value = TRUE),
  stringsAsFactors = FALSE
)
times <- Map(time_interfaces, list(interfaces), runs$input, runs$rows)
publish("interfaces", do.call(rbind, times))
