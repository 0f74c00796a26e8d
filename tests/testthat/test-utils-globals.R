skip_on_cran()
skip_if_not_installed("future")
skip_unless_installed()

test_that("workers resolve the local and global variables of each closure", {
  global_names <- c("rosebud_w", "rosebud_specs", "predict.rosebud_test")
  on.exit(rm(list = global_names, envir = globalenv()))
  learners <- eval_in_global_env({
    rosebud_w <- 1
    rosebud_specs <- list(inner = list(sign = function() rosebud_w))
    assign("predict.rosebud_test", function(object, x) object$sign * x)
    signed <- function(fit) {
      rosebud::learner(fit, function(model, newdata) {
        model <- structure(list(sign = model), class = "rosebud_test")
        predict(model, newdata$x)
      })
    }
    list(
      local = signed(local({
        rosebud_w <- -1
        function(formula, data) rosebud_w
      })),
      global = signed(function(formula, data) rosebud_w),
      listed = signed(function(formula, data) rosebud_specs$inner$sign()),
      both = signed(local({
        rosebud_w <- -1
        function(formula, data) rosebud_w * rosebud_specs$inner$sign()
      })),
      dotted = signed((function(...) function(f, data) c(...))(-rosebud_w))
    )
  })
  rm("signed", envir = globalenv())
  result <- with_workers(assess(y ~ x, make_small_data(), learners, "none"))
  expect_equal(result$estimate, c(0, 1, 1, 0, 0))
})

test_that("workers attach the packages that a learner declares or uses", {
  withr::local_package("tools")
  spec <- eval_in_global_env(rosebud::learner(
    function(...) toTitleCase("a"),
    identity
  ))
  spec$packages <- "splines"
  list_attached <- eval_in_global_env(function(job, spec) .packages())
  attached <- with_workers(map_jobs(1:2, list_attached, spec = spec))
  expect_true(all(c("tools", "splines") %in% attached[[2]]))
})
