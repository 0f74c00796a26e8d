# `learner` and `sampler` are specs, or the names of their kinds.
create_test_job <- function(
  formula,
  data,
  learner = "logit",
  sampler = "none",
  ...
) {
  learner <- as_spec(learner, "learner")
  input <- read_input(formula, data, NULL)
  training <- read_training_data(input, get_data_needs(list(learner)))
  new_job(training, learner, as_spec(sampler, "sampler"), key = 1, ...)
}
