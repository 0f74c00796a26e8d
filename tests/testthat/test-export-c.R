gaussians <- seeded(generate_gaussians(400, share = 0.2))

test_that("as_c() escapes names, and links two rules with distinct prefixes", {
  special_strings <- c("*/ int oops; /*", "a\"b\\", "why??/", "\u00e9\n%s")
  data <- rlang::set_names(
    gaussians,
    c(special_strings[1:2], "y")[match(names(gaussians), c("x1", "x2", "y"))]
  )
  data$y <- special_strings[3:4][as.integer(factor(data$y))]
  first_rule <- fit_balanced(y ~ ., data, "logit")
  second_rule <- seeded(fit_balanced(
    y ~ .,
    gaussians,
    learner_boost(rounds = 3)
  ))
  main_source <- r"(
#include <stdio.h>
extern const char *const first_numbers[], *const first_classes[];
int second_predict(const double *, const char *const *, double *);
int main(void) {
  const double numbers[] = {0.5, -1};
  double risk;
  second_predict(numbers, NULL, &risk);
  printf("%.17g\n", risk);
  for (int i = 0; i < 4; ++i)
    for (const char *c = (i < 2 ? first_numbers : first_classes)[i % 2];
         *c; ++c)
      printf("%d\n", (unsigned char)*c);
  return 0;
})"
  sources <- list(as_c(first_rule, "first"), as_c(second_rule, "second"))
  output <- as.double(system2(
    compile_c(main_source, "-O2", sources),
    stdout = TRUE
  ))
  expect_near(
    output[[1]],
    predict(second_rule, data.frame(x1 = 0.5, x2 = -1)),
    1e-8
  )
  expect_identical(
    as.raw(output[-1]),
    charToRaw(paste(special_strings, collapse = ""))
  )
  expect_input_error(as_c(first_rule, "a-b"), "`prefix`")
  expect_input_error(as_c(first_rule, "a\n"), "`prefix`")
})

test_that("as_c() documents each input's index and units in the header", {
  data <- transform(
    gaussians,
    wait = .difftime(x1, "mins"),
    day = .Date(1:400),
    shop = c("a", "b")
  )
  rule <- fit_balanced(y ~ shop + wait + day, data, "logit")
  header <- sub("(?s)\\*/.*", "", as_c(rule, threshold = 0.25), perl = TRUE)
  expect_match(header, 'numbers[0]  "wait", in "mins"', fixed = TRUE)
  expect_match(header, 'numbers[1]  "day", in days since 1970', fixed = TRUE)
  expect_match(header, 'labels[0]  "shop"', fixed = TRUE)
  expect_match(header, "0.25", fixed = TRUE)
  expect_same_results(augment_in_c(rule, data, 0.25), rule, data, 0.25)
})

learners <- list("logit", "c45", learner_boost(rounds = 8), "cart", "ridge")
for (i in seq_len(get_frame_count(10))) {
  test_that(paste("as_c() matches augment() on random columns, seed", i), {
    set.seed(i)
    data <- generate_random_frame()
    rule <- suppressMessages(fit_balanced(
      y ~ .,
      data,
      learners[[i %% 5 + 1]],
      "none"
    ))
    expect_same_results(augment_in_c(rule, data), rule, data, label = i)
  })
}

test_that("as_c() matches augment() for multi-column features", {
  data <- seeded(generate_interaction_data(6000))
  rule <- seeded(fit_balanced(y ~ ., data, learner_boost(rounds = 10)))
  types <- vapply(describe_bag(rule, 1)$features, `[[`, "", "type")
  expect_true("sum" %in% types)
  data$town[1:20] <- "new"
  expect_same_results(augment_in_c(rule, data), rule, data)
})

test_that("as_c() returns NaN and no class for a missing offset", {
  rule <- fit_balanced(y ~ x1 + offset(x2), gaussians, "logit")
  scored <- augment_in_c(rule, data.frame(x1 = 0, x2 = c(NA, -Inf)))
  expect_equal(is.na(scored$.class), c(TRUE, FALSE))
  expect_equal(scored$.risk, c(NaN, 0))
})
