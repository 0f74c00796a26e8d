# nolint start: object_name_linter. The ROSE package fixed these names.

#' @rdname rose-scripts
#' @export
ROSE <- function(
  formula,
  data = NULL,
  N = NULL,
  p = 0.5,
  hmult.majo = 1,
  hmult.mino = 1,
  subset = getOption("subset"),
  na.action = getOption("na.action"),
  seed = NULL
) {
  choose_sampler <- new_script_rose_factory(N, p, hmult.majo, hmult.mino)
  subset <- rlang::enquo(subset)
  input <- read_script_data(formula, data, subset, na.action, parent.frame())
  draw_script_sample(match.call(), "ROSE", input, choose_sampler, seed)
}

#' @rdname rose-scripts
#' @export
ovun.sample <- function(
  formula,
  data = NULL,
  method = "both",
  N = NULL,
  p = 0.5,
  subset = getOption("subset"),
  na.action = getOption("na.action"),
  seed = NULL
) {
  method <- match_choice(method, c("both", "under", "over"))
  if (method != "both" && !is.null(N) && !missing(p)) {
    abort_input("For {.val {method}}, give {.arg N} or {.arg p}, not both.")
  }
  share <- check_fraction(p)
  size <- check_script_size(N)
  subset <- rlang::enquo(subset)
  input <- read_script_data(formula, data, subset, na.action, parent.frame())
  draw_script_sample(
    match.call(),
    method,
    input,
    seed = seed,
    function(counts) {
      build_ovun_sampler(method, share, size, counts)
    }
  )
}

# Returns a function that builds ROSE()'s sampler from `counts`, the sizes of
# the negative and positive classes.
new_script_rose_factory <- function(
  N = NULL,
  p = 0.5,
  hmult.majo = 1,
  hmult.mino = 1
) {
  size <- check_script_size(N)
  proportions <- c(1 - check_fraction(p), p)
  smoothing <- c(check_number(hmult.majo, 0), check_number(hmult.mino, 0))
  function(counts) {
    class_order <- order_majority_first(counts)
    proportion <- proportions[[class_order[[2]]]]
    sampler_rose(proportion, size, smoothing[class_order], counts = "binomial")
  }
}

# nolint end

# Rounds `size`, since a computed `N` such as 700 / 0.7 is seldom an integer.
check_script_size <- function(size) {
  if (is.numeric(size)) {
    size <- round(as.vector(size))
  }
  if (!is.null(size)) check_count(size, 2, limits$rows, arg = "N")
}

order_majority_first <- function(counts) {
  if (counts[[2]] > counts[[1]]) 2:1 else 1:2
}

# Returns ovun.sample()'s sampler. `counts` has the sizes of the majority and
# the minority class, and `size` is `N` or NULL.
build_ovun_sampler <- function(method, share, size, counts) {
  if (method == "both") {
    return(sampler_both(share, size))
  }
  current_share <- counts[[2]] / sum(counts)
  if (is.null(size) && share < current_share) {
    cli::cli_warn(
      "{.arg p} is below the minority's share of {signif(current_share, 3)},
       which {.val {method}} cannot lower, so the rows are returned as they
       are."
    )
    return(sampler_none())
  }
  if (!is.null(size) && method == "over") {
    share <- 1 - counts[[1]] / check_count(size, sum(counts), arg = "N")
  } else if (!is.null(size)) {
    share <- counts[[2]] /
      check_count(size, counts[[2]] + 1, sum(counts), arg = "N")
  }
  get_constructor("sampler", method)(share)
}

# `choose_sampler` builds a sampler from the majority and minority class sizes.
draw_script_sample <- function(call, method, input, choose_sampler, seed) {
  if (!input$plain) {
    cli::cli_warn("The raw variables were sampled, not the formula's terms.")
  }
  data <- input$data
  classes <- read_classes(data[[input$response]], NULL, input$response)
  if (!is.null(classes$source_rows)) {
    data <- data[classes$source_rows, , drop = FALSE]
  }
  class_order <- order_majority_first(classes$counts)
  minority <- classes$values[class_order[[2]]]
  balanced <- with_optional_seed(
    seed,
    balance(
      build_dot_formula(input$response),
      data,
      choose_sampler(classes$counts[class_order]),
      minority
    )
  )
  response <- balanced[[input$response]]
  if (is.factor(response)) {
    # With the minority as the second level, glm() and predict()[, 2] refer to
    # it, as scripts expect.
    levels <- classes$values[class_order]
    if (is.ordered(response)) {
      levels <- sort(levels)
    }
    balanced[[input$response]] <- factor(response, as.character(levels))
  }
  new_script_result(
    "sample",
    Call = call,
    method = method,
    data = vctrs::vec_slice(balanced, order(response == minority))
  )
}
