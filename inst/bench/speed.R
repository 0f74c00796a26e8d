# Times whole calls from R beside each peer. `make bench` runs it.
#
#   Rscript inst/bench/speed.R [a pattern that picks the rows]
#
# Peers: the R packages ROSE, themis, ModelMetrics and rpart, and
# imbalanced-learn in the Python that ROSEBUD_PYTHON names. An absent peer's row
# says "skipped".
source(system.file("bench", "helpers.R", package = "rosebud"))
set.seed(1)

peer <- function(name, package, call, must, goal = NA) {
  call <- substitute(call)
  list(name = name, must = must, goal = goal, time = function(variables) {
    if (!requireNamespace(package, quietly = TRUE)) {
      return(NA)
    }
    # ROSE looks its data up again in the global environment.
    list2env(variables, globalenv())
    on.exit(rm(list = names(variables), envir = globalenv()))
    seconds(call, globalenv(), times = 3)
  })
}

imblearn <- function(sampler, must = NA, goal = NA) {
  python <- Sys.getenv("ROSEBUD_PYTHON", "python3")
  list(
    name = "imbalanced-learn",
    must = must,
    goal = goal,
    time = function(variables) {
      probe <- c("-c", shQuote("import imblearn"))
      if (suppressWarnings(system2(python, probe, stderr = FALSE)) != 0) {
        return(NA)
      }
      data <- variables$data
      file <- tempfile()
      on.exit(unlink(file))
      data$y <- data$y == 1
      writeBin(as.vector(data.matrix(data)), file)
      script <- system.file("bench", "imblearn_time.py", package = "rosebud")
      arguments <- c(shQuote(script), sampler, shQuote(file), nrow(data))
      as.numeric(system2(python, arguments, stdout = TRUE))
    }
  )
}

work <- function(name, variables, ours, ...) {
  list(
    name = name,
    variables = variables,
    ours = substitute(ours),
    peers = list(...)
  )
}

frame <- function(...) function() list(data = normal_data(...))

rose_peer <- function(...) peer("ROSE", "ROSE", ROSE::ROSE(y ~ ., data), ...)

works <- list(
  work(
    "classic ROSE, 1e6 x 20",
    frame(1e6, 20, 0.01),
    balance(
      y ~ .,
      data,
      sampler_rose(scale = "raw", bandwidth = "diagonal", counts = "binomial")
    ),
    rose_peer(60, 150),
    imblearn("smoothed", 4)
  ),
  work(
    "default ROSE, 1e6 x 20",
    frame(1e6, 20, 0.01),
    balance(y ~ ., data),
    rose_peer(15, 50),
    imblearn("smoothed", goal = 3)
  ),
  work(
    "over-sampling, 1e6 x 20",
    frame(1e6, 20, 0.01),
    balance(y ~ ., data, "over"),
    peer("ovun.sample", "ROSE", ROSE::ovun.sample(y ~ ., data, "over"), 25),
    imblearn("over", goal = 2)
  ),
  work(
    "SMOTE, 1e5 x 20",
    frame(1e5, 20, 0.05),
    balance(y ~ ., data, "smote"),
    peer("themis", "themis", themis::smote(data, "y"), 30),
    imblearn("smote", goal = 2)
  ),
  work(
    "AUC, 1e7 scores",
    frame(1e7, 1, 0.01),
    measure(data$y, data$x1),
    peer(
      "ModelMetrics",
      "ModelMetrics",
      ModelMetrics::auc(data$y, data$x1),
      4,
      10
    )
  ),
  work(
    "500 rounds, tree",
    function() list(data = generate_gaussians(1000, 0.05)),
    assess(y ~ ., data, "cart", estimator = estimator_rose(500)),
    peer(
      "ROSE.eval",
      "ROSE",
      must = 30,
      goal = 100,
      ROSE::ROSE.eval(
        y ~ .,
        data,
        rpart,
        method.assess = "BOOT",
        B = 500,
        control.learner = list(xval = 0),
        extr.pred = function(prediction) prediction[, 2]
      )
    )
  ),
  work(
    "500 rounds, logit",
    function() list(data = generate_gaussians(1000, 0.05)),
    assess(
      y ~ .,
      data,
      "logit",
      estimator = estimator_rose(500),
      sampler = "rose"
    ),
    peer(
      "ROSE.eval",
      "ROSE",
      must = 30,
      goal = 100,
      ROSE::ROSE.eval(
        y ~ .,
        data,
        glm,
        method.assess = "BOOT",
        B = 500,
        control.learner = list(family = binomial)
      )
    )
  ),
  work(
    "one tree, 1e5 x 20",
    frame(1e5, 20, 0.5),
    fit_balanced(y ~ ., data, learner_cart(cp = 0.001), "none"),
    peer(
      "rpart",
      "rpart",
      must = 3,
      goal = 10,
      rpart(y ~ ., data, cp = 0.001, xval = 0, maxcompete = 0, maxsurrogate = 0)
    )
  ),
  work(
    "one logit, 1e5 x 20",
    function() {
      data <- normal_data(1e5, 20, 0.5)
      list(data = data, x = model.matrix(y ~ ., data))
    },
    fit_balanced(y ~ ., data, "logit", "none"),
    peer("glm.fit", "stats", glm.fit(x, data$y, family = binomial()), 3, 10)
  )
)

time_work <- function(work) {
  variables <- work$variables()
  ours <- vapply(
    c(2, 1),
    function(threads) {
      options(rosebud.threads = threads)
      seconds(work$ours, list2env(variables))
    },
    0
  )
  peak <- peak_megabytes(work$ours, variables)
  do.call(
    rbind,
    lapply(work$peers, function(peer) {
      time <- peer$time(variables)
      data.frame(
        work = work$name,
        ours_s = ours[[1]],
        one_thread_s = ours[[2]],
        peak_mb = round(peak),
        peer = peer$name,
        peer_s = time,
        ratio = if (is.na(time)) {
          "skipped"
        } else {
          sprintf("%.1f", time / ours[[1]])
        },
        must = peer$must,
        goal = peer$goal
      )
    })
  )
}

# ROSE.eval() knows a learner by its bare name.
library(rpart)
pattern <- c(commandArgs(trailingOnly = TRUE), "")[[1]]
chosen <- Filter(function(work) grepl(pattern, work$name), works)
publish(
  "speed",
  do.call(rbind, lapply(chosen, time_work))
)
