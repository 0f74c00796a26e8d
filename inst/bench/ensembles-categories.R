# The blend on simulated card payments with up to a million merchants. Fraud
# depends on the merchant, on the pair of a bank and a country, and on an amount
# that is odd for its product. Times are CPU seconds on one thread.
#
#   Rscript inst/bench/ensembles-categories.R
source("inst/bench/helpers.R")
source("inst/bench/peers.R")
options(rosebud.threads = 1)
set.seed(1)

# Every merchant occurs, and a third of the rows go to a few large ones.
payments <- function(merchants) {
  rows <- 1.5 * merchants
  large <- ceiling(2000 * runif(merchants / 2)^3)
  merchant <- sample(c(seq_len(merchants), large))
  bank <- sample(60, rows, TRUE)
  country <- sample(40, rows, TRUE)
  product <- sample(500, rows, TRUE)
  oddness <- rnorm(rows)
  link <- -6.5 +
    2 * (merchant %% 13 == 0) +
    2.5 * ((7 * bank + 3 * country) %% 20 == 0) +
    0.6 * oddness^2
  data.frame(
    lapply(list(merchant = merchant, bank = bank, country = country), factor),
    product = factor(product),
    amount = exp(2 * sin(product) + 0.3 * oddness),
    risk = plogis(link),
    fraud = runif(rows) < plogis(link)
  )
}

try_size <- function(merchants) {
  train <- payments(merchants)
  test <- payments(1e5)
  fit <- quote(fit_balanced(fraud ~ . - risk, train, "blend"))
  fitting <- system.time(rule <- eval(fit))
  predicting <- system.time(risks <- suppressWarnings(predict(rule, test)))
  data.frame(
    merchants,
    rows = nrow(train),
    fit_seconds = sum(fitting[1:2]),
    predict_seconds = sum(predicting[1:2]),
    peak_mb = peak_megabytes(fit, list(train = train)),
    rule_mb = length(serialize(rule, NULL)) / 1e6,
    auc = area_under_roc(test$fraud, risks),
    true_auc = area_under_roc(test$fraud, test$risk)
  )
}

publish("ensembles-categories", do.call(rbind, lapply(c(1e5, 1e6), try_size)))
