# Are the risks, cuts, summaries and intervals right when rows come in groups,
# in time, counted or weighted? About 15 CPU minutes.
#
#   Rscript inst/bench/dependent.R <data folder>
source(system.file("bench", "helpers.R", package = "rosebud"))
source(system.file("bench", "dependent-designs.R", package = "rosebud"))

# The slower the cell, the fewer its trials.
trial_counts <- rbind(
  "40" = c(logit = 80, cart = 30, blend = 30),
  "400" = c(logit = 40, cart = 12, blend = 12)
)

# From a column of deployed_on() for each trial. Slopes are skewed, so their
# medians are compared.
summarize_rules <- function(trials) {
  means <- rowMeans(trials, na.rm = TRUE)
  medians <- apply(trials, 1, median, na.rm = TRUE)
  data.frame(
    trials = ncol(trials),
    level = means[["risk"]] / means[["rate"]],
    auc = means[["auc"]],
    auc_less_hidden = means[["auc"]] - means[["hidden.auc"]],
    slope = medians[["calibration_slope"]],
    hidden_slope = medians[["hidden.calibration_slope"]],
    flagged_2 = means[["flagged_2"]],
    flagged_10 = means[["flagged_10"]],
    summary_error = means[["summary_auc"]] - means[["auc"]]
  )
}

run_cell <- function(design, learner, positives) {
  count <- trial_counts[as.character(positives), learner]
  trials <- lapply(seq_len(count), function(trial) {
    set.seed(1e5 * match(design, names(dependent_designs)) + trial)
    draw <- dependent_designs[[design]](positives, max(2e4, 250 * positives))
    # A few groups can by chance leave too few with a positive.
    tryCatch(dependent_trial(draw, learner), rosebud_error = function(e) NULL)
  })
  trials <- do.call(cbind, trials)
  means <- rowMeans(trials, na.rm = TRUE)
  cbind(
    data.frame(design, learner, positives),
    refused = count - ncol(trials),
    summarize_rules(trials),
    assess_error = means[["assessed_auc"]] - means[["auc"]],
    t(means[startsWith(names(means), "covers")])
  )
}

# The new rows are a random third of the groups, or of the rows.
run_real <- function(file, learner) {
  data <- read.csv(file, stringsAsFactors = TRUE)
  names(data)[names(data) == "class"] <- "y"
  roles <- intersect(c("group", "time"), names(data))
  units <- if (is.null(data$group)) seq_len(nrow(data)) else data$group
  trials <- sapply(1:9, function(trial) {
    set.seed((trial - 1) %/% 3)
    part <- sample(rep_len(0:2, length(unique(units))))
    is_new <- part[match(units, unique(units))] == trial %% 3
    draw <- list(
      data = data[!is_new, ],
      roles = as.list(setNames(roles, roles)),
      hidden = data[!is_new, setdiff(names(data), roles)],
      fresh = data[is_new, ]
    )
    suppressWarnings(deployed_on(draw, learner))
  })
  set <- sub("[.]csv[.]gz$", "", basename(file))
  cbind(data.frame(set, learner), summarize_rules(trials))
}

run_all <- function(run, ...) {
  cells <- expand.grid(..., stringsAsFactors = FALSE)
  suppressMessages(do.call(rbind, .mapply(run, cells, NULL)))
}

files <- Sys.glob(file.path(data_folder(), "dependent", "*.csv.gz"))
publish(
  "dependent-real",
  run_all(run_real, learner = dependent_learners, file = files)
)
publish(
  "dependent",
  run_all(
    run_cell,
    learner = dependent_learners,
    design = names(dependent_designs),
    positives = c(40, 400)
  )
)
