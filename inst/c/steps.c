/* Returns values[number of edges <= x], by branchless binary search. */
static double evaluate_steps(double x, const double* edges, size_t count,
                             const double* values, double if_missing) {
  size_t index = 0;
  if (isnan(x)) return if_missing;
  while (count > 1) {
    const size_t half = count / 2;
    index += edges[index + half - 1] <= x ? half : 0;
    count -= half;
  }
  return values[index + (count == 1 && edges[index] <= x)];
}
