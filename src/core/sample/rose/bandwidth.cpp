#include "sample/rose/bandwidth.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "data/moments.h"

namespace rosebud {
namespace {

// Kish's effective sample size.
double compute_effective_size(const RowIndices& members,
                              const Buffer<double>& weights) {
  const auto count = static_cast<double>(members.size());
  if (weights.empty()) return count;
  double sum_of_squares = 0;
  for (const RowIndex row : members)
    sum_of_squares += weights[row] * weights[row];
  return count * count / sum_of_squares;
}

Mixing make_cholesky_mixing(Matrix correlation, Runner& runner) {
  const auto dimension = static_cast<std::size_t>(correlation.rows());
  const auto factor =
      std::make_shared<const Cholesky>(std::move(correlation), runner);
  return {dimension, [factor, dimension](std::size_t j, double* weights) {
            std::copy_n(factor->lower().data() + j * dimension, j + 1, weights);
            return j + 1;
          }};
}

// With more columns than rows, the standardized rows are themselves a factor
// of the correlation matrix, so that matrix is never formed.
Mixing make_row_mixing(const ColumnMoments& class_moments) {
  const std::size_t row_count = class_moments.row_indices.size();
  return {row_count,
          [class_moments, row_count](std::size_t j, double* weights) {
            class_moments.read_normalized(j, {0, row_count}, weights);
            return row_count;
          }};
}

// The normal reference rule: the asymptotically optimal bandwidth for Gaussian
// data.
ClassNoise compute_reference_noise(const ColumnMoments& class_moments,
                                   double effective_count,
                                   bool is_full_bandwidth, Runner& runner) {
  const auto dimension = static_cast<double>(class_moments.column_count());
  const double h =
      std::pow(4 / ((dimension + 2) * effective_count), 1 / (dimension + 4));
  ClassNoise noise;
  for (const Moments& column : class_moments.moments)
    noise.columns.push_back({h * column.sd});
  if (is_full_bandwidth) {
    noise.mixing =
        class_moments.column_count() > class_moments.row_indices.size()
            ? make_row_mixing(class_moments)
            : make_cholesky_mixing(class_moments.compute_correlations(runner),
                                   runner);
  }
  return noise;
}

RowIndices find_complete_rows(const NoiseScale& scale,
                              RowIndices complete_rows) {
  for (const Column& column : scale.columns()) {
    complete_rows.erase(
        std::remove_if(
            complete_rows.begin(), complete_rows.end(),
            [&](RowIndex row) { return !std::isfinite(column[row]); }),
        complete_rows.end());
  }
  return complete_rows;
}

ClassNoise compute_custom_noise(const NoiseScale& scale,
                                const ColumnMoments& class_moments,
                                const Settings::Function& bandwidth_rule,
                                Runner& runner) {
  const RowIndices complete_rows =
      find_complete_rows(scale, class_moments.row_indices);
  const std::size_t matrix_row_count = complete_rows.size() + 1;
  std::vector<double> values(matrix_row_count * class_moments.column_count());
  for (std::size_t j = 0; j < class_moments.column_count(); ++j) {
    values[j * matrix_row_count] =
        static_cast<double>(scale.structure().free_indices()[j]);
    class_moments.read(j, complete_rows.data(), complete_rows.size(),
                       values.data() + j * matrix_row_count + 1);
  }
  const auto size = static_cast<Eigen::Index>(class_moments.column_count());
  const std::vector<double> bandwidth =
      bandwidth_rule(values, matrix_row_count);
  const Eigen::Map<const Matrix> covariance(bandwidth.data(), size, size);

  ClassNoise noise;
  Vector inverse_scales(size);
  for (Eigen::Index j = 0; j < size; ++j) {
    const double noise_scale = std::sqrt(covariance(j, j));
    noise.columns.push_back({noise_scale});
    inverse_scales[j] = noise_scale > 0 ? 1 / noise_scale : 0;
  }
  noise.mixing = make_cholesky_mixing(
      inverse_scales.asDiagonal() * covariance * inverse_scales.asDiagonal(),
      runner);
  return noise;
}

// Shrinks the noisy value towards the mean so that the variance is unchanged.
ColumnNoise preserve_variance(double noise_scale, const Moments& column) {
  if (column.sd == 0) return {};
  const double angle = std::atan2(noise_scale, column.sd);
  const double parent_scale = std::cos(angle);
  return {column.sd * std::sin(angle), parent_scale,
          (1 - parent_scale) * column.mean};
}

}  // namespace

ClassNoise compute_class_noise(const NoiseScale& scale,
                               const RowIndices& members,
                               const Buffer<double>& weights, double smoothing,
                               const RoseSettings& settings, Runner& runner) {
  if (smoothing == 0 || scale.columns().empty())
    return {std::vector<ColumnNoise>(scale.columns().size()), {}};
  // Normal scores are light-tailed, so this many rows estimate moments
  // accurately.
  constexpr std::size_t kMaxMomentRows = 65536;
  const bool should_subsample = settings.rank_scale && !settings.bandwidth_rule;
  Random random{Key()};
  const ColumnMoments class_moments(
      scale.reader(), scale.columns().size(),
      should_subsample ? subsample_rows(members, kMaxMomentRows, random)
                       : members,
      weights, runner);
  ClassNoise noise =
      settings.bandwidth_rule
          ? compute_custom_noise(scale, class_moments, settings.bandwidth_rule,
                                 runner)
          : compute_reference_noise(class_moments,
                                    compute_effective_size(members, weights),
                                    settings.full_bandwidth, runner);
  for (std::size_t j = 0; j < class_moments.column_count(); ++j) {
    const double noise_scale = smoothing * noise.columns[j].noise_scale;
    noise.columns[j] =
        settings.rank_scale
            ? preserve_variance(noise_scale, class_moments.moments[j])
            : ColumnNoise{noise_scale};
  }
  return noise;
}

}  // namespace rosebud
