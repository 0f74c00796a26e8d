#include <cmath>
#include <numeric>
#include <vector>

#include "base/simd.h"
#include "checks.h"

namespace rosebud {
namespace {

struct Interrupt {};

// Calls `job` with each index in [0, 60) from three nested loops. The cost of
// each loop is high enough for `runner` to parallelize it.
template <typename Job>
void run_nested_loops(Runner& runner, Job job) {
  runner.for_each(3, kMaxRows, [&](std::size_t i) {
    runner.map_in_order(
        4, kMaxRows,
        [&](std::size_t j) {
          runner.for_each(5, kMaxRows,
                          [&](std::size_t k) { job(20 * i + 5 * j + k); });
          return j;
        },
        [](std::size_t j, std::size_t result) {
          expect(result == j, "map_in_order() delivers results in index order");
        });
  });
}

template <typename Job>
bool is_interrupted(Runner& runner, Job job) {
  try {
    run_nested_loops(runner, job);
  } catch (const Interrupt&) {
    return true;
  }
  return false;
}

}  // namespace

void check_nested_loops() {
  for (std::size_t thread_count = 1; thread_count <= 8; ++thread_count) {
    Runner runner(thread_count);
    std::vector<int> call_counts(60);
    run_nested_loops(runner,
                     [&](std::size_t job_index) { ++call_counts[job_index]; });
    expect(call_counts == std::vector(60, 1),
           "nested loops run each job exactly once");
    expect(is_interrupted(runner,
                          [&](std::size_t job_index) {
                            if (job_index == 7 * thread_count)
                              throw Interrupt();
                          }),
           "an exception in an inner job propagates from the outer loop");
  }
  Runner interrupted_runner(3, [](double) { throw Interrupt(); });
  expect(is_interrupted(interrupted_runner,
                        [&](std::size_t) {
                          while (true) interrupted_runner.checkpoint();
                        }),
         "an exception in the poll callback terminates every loop");
}

void check_kernels(Random& rng) {
  constexpr std::size_t kVectorCount = 7;
  constexpr std::size_t kLength = 48;
  std::vector<double> values(kVectorCount * kLength), vector(kLength);
  rng.fill_normal(values.data(), values.size());
  rng.fill_normal(vector.data(), vector.size());
  const simd::Panel panel{values.data(), kVectorCount, kLength};
  std::vector<double> combination(kLength), dot_products(kVectorCount);
  simd::combine_linearly(panel, vector.data(), combination.data());
  simd::add_dot_products(panel, vector.data(), dot_products.data());
  for (std::size_t k = 0; k < kVectorCount; ++k) {
    for (std::size_t i = 0; i < kLength; ++i) {
      combination[i] -= vector[k] * panel[k][i];
      dot_products[k] -= vector[i] * panel[k][i];
    }
  }
  std::vector<double> cross_products(kVectorCount * kVectorCount);
  Runner runner(1);
  simd::add_cross_products(panel, cross_products.data(), kVectorCount, runner);
  for (std::size_t a = 0; a < kVectorCount; ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      cross_products[a * kVectorCount + b] -=
          std::inner_product(panel[a], panel[a] + kLength, panel[b], 0.0);
    }
  }
  simd::PowerSums sums;
  vector[5] = kInfinity;
  simd::add_power_sums(vector.data(), kLength, 2, 1, sums);
  for (const double value : vector) {
    if (std::isfinite(value))
      sums = {sums.count - 1, sums.sum - (2 * value - 1),
              sums.sum_of_squares - std::pow(2 * value - 1, 2)};
  }
  for (const auto& errors :
       {combination, dot_products, cross_products,
        std::vector{sums.count, sums.sum, sums.sum_of_squares}}) {
    for (const double error : errors)
      expect(std::abs(error) < 1e-11,
             "SIMD kernels match scalar loops to within 1e-11");
  }
}

}  // namespace rosebud
