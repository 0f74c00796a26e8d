# A key is a numeric path: a root drawn from R's RNG, followed by the indices of
# a unit of work. src/core/base/random.h maps a path to a random stream.
draw_key <- function() {
  floor(stats::runif(2) * 2^32)
}

# Extends `key` with the index of `purpose`, which gives each purpose an
# independent stream.
derive_key <- function(key, purpose) {
  c(
    key,
    match(purpose, c("splits", "samples", "calibration", "r_code", "selection"))
  )
}

# Evaluates `code` with R's RNG seeded from `key`.
with_random_stream <- function(key, code) {
  with_fixed_seed(core_derive_seed(derive_key(key, "r_code")), code)
}

# The RNG kinds are explicit because a worker's may differ from the caller's.
with_fixed_seed <- function(seed, code) {
  with_seed(
    seed,
    code,
    kind = "Mersenne-Twister",
    normal.kind = "Inversion",
    sample.kind = "Rejection"
  )
}

# Evaluates `code` with `seed`, then restores the caller's RNG state, even if
# `.Random.seed` did not exist.
with_seed <- function(seed, code, ...) {
  state <- globalenv()$.Random.seed
  kinds <- RNGkind()
  on.exit(
    if (is.null(state)) {
      suppressWarnings(RNGkind(kinds[[1]], kinds[[2]], kinds[[3]]))
      rlang::env_unbind(globalenv(), ".Random.seed")
    } else {
      rlang::env_poke(globalenv(), ".Random.seed", state)
    }
  )
  set.seed(seed, ...)
  code
}

check_seed <- function(seed) {
  check_count(seed, -.Machine$integer.max, .Machine$integer.max)
}

# The key for a call that draws one sample. It equals the key of an assessment's
# first sample.
draw_sample_key <- function() {
  c(derive_key(draw_key(), "samples"), 0, 0)
}
