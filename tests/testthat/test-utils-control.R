test_that("an interrupt stops assess() and leaves the session usable", {
  skip_on_cran()
  skip_if_not_installed("callr")
  skip_unless_installed()
  session <- callr::r_session$new()
  on.exit(session$kill())
  started <- tempfile()
  session$call(
    function(started) {
      data <- rosebud::generate_gaussians(20000, 0.05, noise = 10)
      # Hours of work. Its progress bar shows that the threads are running.
      options(cli.progress_show_after = 0, cli.progress_handlers_only = "cli")
      outcome <- tryCatch(
        withCallingHandlers(
          rosebud::assess(y ~ ., data, "c45", bags = 10000),
          message = function(message) file.create(started)
        ),
        interrupt = function(condition) "interrupted"
      )
      list(outcome, nrow(rosebud::balance(y ~ ., data)))
    },
    list(started)
  )
  for (attempt in 1:600) {
    if (!file.exists(started)) session$poll_process(100)
  }
  expect_true(file.exists(started))
  session$interrupt()
  repeat {
    if (session$poll_process(60000) != "ready") {
      stop("The run did not stop.")
    }
    reply <- session$read()
    if (identical(reply$code, 200L) || identical(reply$code, 200)) break
  }
  expect_identical(reply$result, list("interrupted", 20000L))
})

test_that("new_control() defaults `threads` to the available cores", {
  withr::local_options(rosebud.threads = NULL, mc.cores = NULL)
  expect_equal(new_control()$threads, unname(parallelly::availableCores()))
  withr::local_options(mc.cores = 1)
  expect_equal(new_control()$threads, 1)
  withr::local_options(rosebud.threads = 3)
  expect_equal(new_control()$threads, 3)
})
