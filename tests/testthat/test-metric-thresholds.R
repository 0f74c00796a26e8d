test_that("flag_top_fraction() flags the ties at the boundary fractionally", {
  expect_equal(flag_top_fraction(c(3, 2, 2, 1), NULL, 0.5), c(1, 0.5, 0.5, 0))
})

test_that("cut_between() returns `lower` if the midpoint is undefined", {
  expect_equal(compute_midpoint_threshold(c(1, -Inf), c(2, Inf)), c(1.5, -Inf))
})

test_that("nearest_share() stays on the side that the target allows", {
  find_index <- function(side) {
    find_nearest_fraction(c(0, 0.1, 0.3, 1), list(flagged = 0.25, side = side))
  }
  expect_equal(find_index("near"), 3)
  expect_equal(find_index("least"), 3)
  expect_equal(find_index("most"), 2)
})
