# How long a run goes on after Ctrl-C, in the worst of three tries.
#
#   Rscript inst/bench/interrupts.R
helpers <- system.file("bench", "helpers.R", package = "rosebud")
source(helpers)
set.seed(1)

session <- callr::r_session$new()
invisible(session$run(
  function(helpers) {
    source(helpers)
    assign("long", normal_data(5e6, 20, 0.02), globalenv())
    assign("wide", normal_data(4000, 3000, 0.3), globalenv())
    rule <- fit_balanced(y ~ ., normal_data(1e4, 20, 0.05), "blend")
    assign("rule", rule, globalenv())
  },
  list(helpers)
))

calls <- c(
  "balance(y ~ ., long)",
  "balance(y ~ ., long, 'smote')",
  "balance(y ~ ., long, 'ncl')",
  "balance(y ~ ., wide)",
  "assess(y ~ ., long, 'cart')",
  "fit_balanced(y ~ ., long, 'c45', 'none')",
  "fit_balanced(y ~ ., long, 'logit', bags = 5)",
  "fit_balanced(y ~ ., wide, 'logit', 'none')",
  "fit_balanced(y ~ ., long, 'blend')",
  "fit_balanced(y ~ ., wide, 'blend')",
  "assess(y ~ ., long, metric = c('f', 'brier'))",
  "reasons(rule, long)",
  "variable_importance(rule, long)",
  "assess_rule(rule, long)",
  "sweep_share(y ~ ., long, shares = 0.5)",
  "curve_roc(long$y, long$x1)",
  "simulate_remedies()"
)

delay <- function(call) {
  session$call(
    function(call) {
      tryCatch(
        repeat {
          eval(str2lang(call), globalenv())
        },
        interrupt = function(condition) Sys.time()
      )
    },
    list(call)
  )
  Sys.sleep(runif(1, 0.5, 8))
  sent <- Sys.time()
  session$interrupt()
  session$poll_process(60000)
  as.numeric(session$read()$result - sent, units = "secs")
}
worst <- vapply(calls, function(call) max(replicate(3, delay(call))), 0)
publish(
  "interrupts",
  data.frame(call = calls, worst)
)
session$close()
