library(testthat)
library(rosebud)

test_check("rosebud")
