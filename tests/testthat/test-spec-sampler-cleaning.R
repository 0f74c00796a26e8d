get_parent_rows <- function(data, sampler) {
  balance(y ~ ., data, sampler, provenance = TRUE)$.parent
}

# Returns the `candidates` that are in a Tomek link and not of class "b".
find_tomek_links <- function(distances, y, candidates = seq_along(y)) {
  nearest <- apply(distances[candidates, candidates], 1, which.min)
  y <- y[candidates]
  candidates[nearest[nearest] == seq_along(y) & y[nearest] != y & y != "b"]
}

find_core_neighbors <- function(dataset, k) {
  matrix(
    core_find_neighbors(dataset, seq_len(dataset$row_count), k, new_control()),
    k
  )
}

for (classes in c(2, 4)) {
  title <- paste(
    "sampler_tomek() and sampler_enn() match the reference: classes =",
    classes
  )
  test_that(title, {
    data <- seeded(generate_overlapping_data(classes))
    distances <- compute_row_distances(data)
    expect_identical(
      get_parent_rows(data, "tomek"),
      setdiff(1:500, find_tomek_links(distances, data$y))
    )
    edit <- function(row_indices, k) {
      other_class_counts <- count_other_class_neighbors(
        distances[row_indices, row_indices],
        data$y[row_indices],
        k
      )
      row_indices[other_class_counts <= k / 2 | data$y[row_indices] == "b"]
    }
    expect_identical(get_parent_rows(data, sampler_enn(4)), edit(1:500, 4))
    row_indices <- 1:500
    while (!identical(retained <- edit(row_indices, 3), row_indices)) {
      if (!all(data$y %in% data$y[retained])) {
        break
      }
      row_indices <- retained
    }
    expect_identical(
      get_parent_rows(data, sampler_enn(repeated = TRUE)),
      row_indices
    )
  })
}

test_that("sampler_enn() is exact when it skips rows far from positives", {
  data <- seeded(generate_gaussians(12000, 0.08, noise = 8))
  dataset <- encode_training_data(y ~ ., data, NULL)$dataset
  positive <- data$y == "positive"
  for (k in 3:4) {
    neighbors <- find_core_neighbors(dataset, k)
    other_class_counts <- colSums(matrix(positive[neighbors], k))
    expect_identical(
      get_parent_rows(data, sampler_enn(k)),
      which(positive | other_class_counts <= k / 2),
      info = describe_loop_case(k)
    )
  }
})

test_that("sampler_oss() matches the reference for some seed row", {
  data <- seeded(generate_overlapping_data(n = 150))
  distances <- compute_row_distances(data)
  minority_rows <- which(data$y == "b")
  valid_results <- lapply(which(data$y == "a"), function(seed) {
    store <- sort(c(minority_rows, seed))
    is_misclassified <- store[apply(distances[, store], 1, which.min)] != seed
    store <- sort(union(store, which(is_misclassified)))
    setdiff(store, find_tomek_links(distances, data$y, store))
  })
  results <- replicate(8, get_parent_rows(data, "oss"), simplify = FALSE)
  expect_true(all(results %in% valid_results))
  expect_gt(length(unique(results)), 4)
})

for (classes in c(2, 4)) {
  title <- paste(
    "sampler_nearmiss() versions 1-3 match the reference: classes =",
    classes
  )
  test_that(title, {
    data <- seeded(generate_overlapping_data(classes, 900))
    minority_rows <- which(data$y == "b")
    distances <- sqrt(compute_row_distances(data)[, minority_rows])
    compute_mean_distance <- function(select_end) {
      apply(distances, 1, function(x) mean(select_end(sort(x), 3)))
    }
    for (version in 1:3) {
      score <- switch(
        version,
        compute_mean_distance(head),
        compute_mean_distance(tail),
        -compute_mean_distance(head)
      )
      retained <- lapply(split(1:900, data$y)[-2], function(row_indices) {
        if (version == 3) {
          row_indices <- sort(unique(row_indices[apply(
            distances[row_indices, ],
            2,
            order
          )[1:3, ]]))
        }
        head(row_indices[order(score[row_indices])], length(minority_rows))
      })
      expect_identical(
        get_parent_rows(data, sampler_nearmiss(version = version)),
        sort(c(minority_rows, unlist(retained, use.names = FALSE))),
        info = describe_loop_case(version)
      )
    }
  })
}

test_that("neighbor samplers report that no row qualifies", {
  separated <- data.frame(x = c(1:80, 1001:1020), y = rep(0:1, c(80, 20)))
  for (kind in c("borderline", "adasyn")) {
    expect_input_error(
      balance(y ~ x, separated, kind),
      "nothing to work on",
      info = kind
    )
  }
  for (kind in c("tomek", "enn", "ncl")) {
    expect_message(
      balance(y ~ x, separated, kind),
      "no rows to drop",
      info = kind
    )
  }
  expect_input_error(
    balance(y ~ x, make_small_data(), sampler_nearmiss(0.5, 5)),
    "= 5"
  )
})

test_that("core_neighbors() is exact with outliers, ties and duplicates", {
  n <- 700
  datasets <- seeded(list(
    outlier = data.frame(a = c(1e9, rnorm(n - 1)), b = c(1e9, rnorm(n - 1))),
    heaps = data.frame(a = sample(c(0, 1, 3, 9), n, TRUE)),
    categories = data.frame(matrix(sample(letters[1:3], 6 * n, TRUE), n))
  ))
  for (data_name in names(datasets)) {
    data <- datasets[[data_name]]
    dataset <- encode_training_data(y ~ ., cbind(data, y = 0:1), NULL)$dataset
    expect_identical(
      c(find_core_neighbors(dataset, 4)),
      unlist(find_reference_neighbors(data, 4)),
      info = data_name
    )
  }
})

test_that("approximate core_neighbors() has recall above 0.9, on any threads", {
  n <- 60000
  x <- seeded(matrix(rnorm(8 * n), n) %*% matrix(rnorm(96), 8))
  dataset <- encode_training_data(y ~ ., data.frame(x, y = 0:1), NULL)$dataset
  actual <- with_threads(1, find_core_neighbors(dataset, 5))
  expect_identical(with_threads(2, find_core_neighbors(dataset, 5)), actual)
  z <- t(scale(x))
  recalls <- vapply(1:40, FUN.VALUE = 0, function(i) {
    mean(order(colSums((z - z[, i])^2))[2:6] %in% actual[, i])
  })
  expect_gt(mean(recalls), 0.9)
})

apply_reference_ncl <- function(predictors, positive, k) {
  neighbors <- find_reference_neighbors(predictors, k)
  dropped <- lapply(seq_along(positive), function(i) {
    near <- neighbors[[i]]
    if (sum(positive[near] != positive[[i]]) > k / 2) {
      if (positive[[i]]) near[!positive[near]] else i
    }
  })
  setdiff(seq_along(positive), unlist(dropped))
}

for (noise in c(0, 10)) {
  title <- paste("sampler_ncl() matches the reference: noise =", noise)
  test_that(title, {
    data <- seeded(generate_gaussians(900, 0.2, noise))
    data$kind <- sample(c("a", "b", "c", NA), 900, TRUE)
    data$x1[sample(900, 30)] <- NA
    predictors <- data[names(data) != "y"]
    data$id <- 1:900
    for (k in c(3, 4)) {
      expect_identical(
        balance(y ~ . - id, data, sampler_ncl(k))$id,
        apply_reference_ncl(predictors, data$y == "positive", k),
        info = describe_loop_case(k)
      )
    }
  })
}

test_that("sampler_ncl() breaks ties between duplicates by row index", {
  data <- data.frame(
    x = seeded(sample(c(0, 1, 3, 9, 27), 600, TRUE)),
    y = runif(600) < 0.35,
    id = 1:600
  )
  expect_identical(
    balance(y ~ x, data, "ncl")$id,
    apply_reference_ncl(data["x"], data$y, 3)
  )
})

test_that("cleaning samplers keep the rarest class, also within a chain", {
  data <- seeded(generate_four_classes())
  for (kind in c("tomek", "enn", "ncl", "oss")) {
    sizes <- count_balanced_classes(data, kind)
    expect_equal(sizes[["cat"]], 20, info = kind)
    expect_true(all(sizes[-3] < c(40, 200, 90)), info = kind)
  }
  sizes <- count_balanced_classes(data, sampler_chain("smote", "enn"))
  expect_identical(unname(sizes == 200), c(FALSE, FALSE, TRUE, FALSE))
})
