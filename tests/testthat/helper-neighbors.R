# Squared distances between rows, with Inf on the diagonal.
compute_squared_distances <- function(predictors) {
  squares <- lapply(predictors, function(x) {
    if (!is.numeric(x)) {
      return(outer(match(x, x), match(x, x), `!=`))
    }
    z <- as.vector(scale(x))
    z[is.na(z)] <- 0
    outer(z, z, `-`)^2
  })
  distances <- Reduce(`+`, squares)
  diag(distances) <- Inf
  distances
}

find_reference_neighbors <- function(predictors, k) {
  distances <- compute_squared_distances(predictors)
  lapply(seq_len(nrow(distances)), function(i) order(distances[i, ])[1:k])
}

# Overlapping classes (2 or 4) with mixed types, missing values and duplicates.
generate_overlapping_data <- function(classes = 2, n = 500) {
  y <- sample(classes, n, TRUE, c(6, 1, 2, 3)[seq_len(classes)])
  data <- data.frame(
    a = replace(rnorm(n, y / 2), 1:15, NA),
    b = 100 * rnorm(n, y == 2),
    kind = sample(c("u", "v", NA), n, TRUE)
  )
  data[21:60, ] <- data[sample(61:70, 40, TRUE), ]
  cbind(data, y = letters[y])
}

compute_row_distances <- function(data) {
  compute_squared_distances(data[names(data) != "y"])
}

count_other_class_neighbors <- function(distances, y, k) {
  count_for_row <- function(i) sum(y[order(distances[i, ])[1:k]] != y[i])
  vapply(seq_along(y), count_for_row, 0)
}
