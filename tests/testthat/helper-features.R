# The risk depends on the pair (`shop`, `town`), with no main effects.
generate_interaction_data <- function(n) {
  shop <- sample(25, n, TRUE)
  town <- sample(25, n, TRUE)
  risk <- ifelse((3 * shop + 7 * town) %% 25 < 3, 0.5, 0.02)
  data.frame(
    shop = replace(paste0("s", shop), shop == 1, NA),
    town = paste0("t", town),
    x = rnorm(n),
    y = runif(n) < risk
  )
}

# Positive rows have an outlying unit price for their `product`.
generate_price_data <- function(n) {
  product <- sample(150, n, TRUE)
  y <- runif(n) < 0.08
  quantity <- ceiling(rlnorm(n, 4, 1.5))
  price_shift <- ifelse(y, sample(c(-1, 1), n, TRUE), 0)
  price <- exp(2 * sin(product) + price_shift + rnorm(n, sd = 0.15))
  data.frame(
    product = paste0("p", product),
    quantity = replace(quantity, 1:20, c(NA, 0)),
    amount = quantity * price,
    y
  )
}
