set_rosebud_engine <- function(model, ...) {
  model |>
    parsnip::set_engine("rosebud", ...) |>
    parsnip::set_mode("classification")
}

make_engine_data <- function(n = 400) {
  data <- seeded(generate_gaussians(n, 0.1))
  cbind(data, g = factor(c("a", "b")), noise = seeded(rnorm(n), 2))
}

# Identifies element `index` of list_all_samplers() in a test title.
describe_sampler_case <- function(index) {
  paste(index, as_spec(list_all_samplers()[[index]], "sampler")$kind)
}
