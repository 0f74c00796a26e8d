# A job is one learner and one sampler to fit to training data. run_jobs() runs
# it on each split of some resamples.
job_types <- c(
  blueprint = "rosebud_blueprint",
  dataset = "rosebud_dataset",
  learner = "rosebud_learner",
  sampler = "rosebud_sampler",
  key = "numeric", # see R/utils-random.R
  bags = "number",
  draws = "number", # that a linear learner pools; 0 for one plain draw
  learner_label = "string?",
  sampler_label = "string?",
  has_default_sampler = "flag?",
  progress = "any" # a flag, or a function of the fits done
)

# With NULL `bags` a learner is fitted once, a linear one to pooled draws.
new_job <- function(
  training,
  learner,
  sampler,
  key,
  bags = 1,
  ...,
  progress = TRUE
) {
  fields <- list(
    blueprint = training$blueprint,
    dataset = training$dataset,
    learner = learner,
    sampler = sampler,
    key = key,
    bags = bags %||% 1,
    draws = if (is.null(bags)) choose_draw_count(training$dataset) else 0,
    progress = progress,
    ...
  )
  new_object(fields, "rosebud_job", job_types)
}

update_job <- function(job, ...) {
  update_object(job, list(...), job_types)
}

# A job for each learner with each sampler, in order of learner. With NULL
# `samplers` each learner has its default. `...` goes to new_job().
cross_jobs <- function(training, learners, samplers, ...) {
  by_learner <- lapply(seq_along(learners), function(i) {
    paired <- samplers %||% get_default_sampler(learners[[i]])
    lapply(seq_along(paired), function(j) {
      new_job(
        training,
        learners[[i]],
        paired[[j]],
        ...,
        learner_label = names(learners)[i],
        sampler_label = names(paired)[j],
        has_default_sampler = is.null(samplers)
      )
    })
  })
  unlist(by_learner, recursive = FALSE)
}

# The jobs of a call to assess() or fit_balanced(), from its read_input().
create_jobs <- function(input, learners, samplers, bags) {
  if (!is.null(bags)) {
    bags <- check_count(bags, max = limits$bags)
  }
  training <- read_training_data(input, get_data_needs(learners))
  blueprint <- training$blueprint
  for (learner in get_leaf_learners(learners)) {
    check_learner_use(learner, training$dataset$class_count, bags)
  }
  if (!is.null(samplers)) {
    samplers <- lapply(samplers, align_class_proportions, blueprint$classes)
  }
  if (has_offset(blueprint)) {
    defaults <- do.call(c, lapply(learners, get_default_sampler))
    check_offset_use(blueprint, learners, samplers %||% defaults)
    lapply(get_leaf_learners(learners), check_monotone_offsets, blueprint)
    training <- add_offsets(training)
  }
  jobs <- cross_jobs(training, learners, samplers, draw_key(), bags)
  for (job in get_sampler_jobs(jobs)) {
    check_sampler(job$sampler, count_classes(job$dataset))
  }
  jobs
}

# Two-class jobs: the job itself, or each class against the rest, by name.
split_by_class <- function(job) {
  values <- job$blueprint$classes$values
  if (length(values) == 2) {
    return(list(job))
  }
  lapply(
    rlang::set_names(seq_along(values), as.character(values)),
    function(class) {
      training <- binarize_training_data(job[c("blueprint", "dataset")], class)
      update_job(
        job,
        blueprint = training$blueprint,
        dataset = training$dataset,
        sampler = binarize_sampler(job$sampler, class),
        draws = if (job$draws > 0) choose_draw_count(training$dataset) else 0,
        key = c(job$key, 0, 0, 0, class)
      )
    }
  )
}

# A two-class job for each distinct sampler and each class, to check sizes on.
get_sampler_jobs <- function(jobs) {
  is_first <- !duplicated(lapply(jobs, `[[`, "sampler_label"))
  do.call(c, lapply(jobs[is_first], split_by_class))
}

# Adds the full data's class counts to an error that gives a training set's.
with_training_context <- function(code, blueprint) {
  withCallingHandlers(code, rosebud_refusal = function(error) {
    abort_input(c(
      "{conditionMessage(error)}",
      i = "That is in one training part. The data has
           {describe_counts(blueprint$classes$counts)}."
    ))
  })
}
