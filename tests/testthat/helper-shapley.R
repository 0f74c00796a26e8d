# Computes Shapley values by their definition, from `value_function()` of every
# coalition of each row of `data` with each row of `population`. Returns a
# matrix by row and variable.
compute_exact_shapley <- function(value_function, data, population) {
  player_count <- ncol(data)
  coalitions <- as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), player_count)))
  by_row <- lapply(seq_len(nrow(data)), function(i) {
    mixtures <- lapply(seq_len(nrow(coalitions)), function(k) {
      is_present <- coalitions[k, ]
      mixed <- population[names(data)]
      mixed[is_present] <- data[rep(i, nrow(mixed)), is_present, drop = FALSE]
      mixed
    })
    values <- value_function(vctrs::vec_rbind(!!!mixtures))
    coalition_values <- colMeans(matrix(values, nrow(population)))
    vapply(seq_len(player_count), FUN.VALUE = 0, function(j) {
      absent_indices <- which(!coalitions[, j])
      sizes <- rowSums(coalitions)[absent_indices]
      marginal_values <- coalition_values[absent_indices + 2^(j - 1)] -
        coalition_values[absent_indices]
      sum(marginal_values / (player_count * choose(player_count - 1, sizes)))
    })
  })
  do.call(rbind, by_row)
}

new_log_odds_function <- function(rule) {
  function(data) qlogis(suppressWarnings(predict(rule, data)))
}

# Returns the result of reasons() as a matrix by row and variable.
compute_contribution_matrix <- function(rule, data, ...) {
  result <- suppressWarnings(reasons(rule, data, Inf, ...))
  keys <- list(result$row, factor(result$variable, names(data)))
  unname(tapply(result$contribution, keys, sum))
}

# The risk increases with `debt - income`, and the two are highly correlated.
generate_lending_data <- function(n) {
  data <- data.frame(debt = rnorm(n), kind = sample(letters[1:6], n, TRUE))
  data$income <- 0.9 * data$debt + 0.44 * rnorm(n)
  data$age <- rexp(n)
  data$opened <- as.Date("2020-01-01") + sample(500, n, TRUE)
  link <- 2 * (data$debt - data$income) + (data$kind < "c") * data$age
  data$y <- runif(n) < plogis(link - 2.5)
  data$age[seq(1, n, 9)] <- NA
  data
}
