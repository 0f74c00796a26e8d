#include "learn/linear/inference.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "learn/linear/covariance.h"
#include "learn/linear/profile.h"

namespace rosebud {
namespace {

constexpr std::size_t kMaxTermCount = 500;
// Budgets for all of a fit's profiles, in the units of estimate_profile_cost().
// An explicit request for Firth's fit justifies more time than the automatic
// fallback under separation.
constexpr double kFirthProfileBudget = 1e10;
constexpr double kFlacProfileBudget = 1e9;

// Returns one row per reported coefficient, which expresses it as a linear
// combination of the design's coefficients. An aliased coefficient's row is 0.
Matrix make_reported_contrasts(const LogitFit& fit, const Table& observed) {
  Matrix contrasts = Matrix::Zero(
      to_eigen_index(fit.design.term_count() + observed.columns.size()),
      to_eigen_index(fit.design.term_count()));
  contrasts(0, 0) = 1;
  Eigen::Index contrast_index = 0;
  for (std::size_t j = 0; j < observed.columns.size(); ++j) {
    const Design::ColumnTerms& column = fit.design.columns()[j];
    for (std::size_t i = 0; i < column.terms.size(); ++i) {
      const std::uint32_t term = column.terms[i];
      const bool is_slope = i == 0 && observed.columns[j].field.is_numeric();
      if (column.is_reported(i)) ++contrast_index;
      if (term == Design::kNoTerm || fit.coefficients.aliased[term]) continue;
      contrasts(contrast_index, term) = is_slope ? 1 / column.moments.sd : 1;
      if (is_slope)
        contrasts(0, term) = -column.moments.mean / column.moments.sd;
    }
  }
  return contrasts.topRows(contrast_index + 1);
}

// Whether the rows are independent and any weights are frequencies.
bool has_likelihood(const Table& table) {
  if (table.groups != nullptr) return false;
  if (table.weights == nullptr) return true;
  return table.frequencies != nullptr &&
         std::equal(table.weights, table.weights + table.row_count,
                    table.frequencies);
}

// Orders the coefficients by decreasing scaled variance, since the Wald
// interval is least accurate for the most uncertain ones.
std::vector<Eigen::Index> order_by_variance(const Matrix& contrasts,
                                            const Matrix& covariance) {
  const Vector scaled_variances =
      covariance.diagonal().cwiseQuotient(contrasts.rowwise().squaredNorm());
  std::vector<Eigen::Index> order;
  for (Eigen::Index a = 0; a < scaled_variances.size(); ++a) {
    if (std::isfinite(scaled_variances[a])) order.push_back(a);
  }
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) {
    return scaled_variances[a] > scaled_variances[b];
  });
  return order;
}

void add_profiles(const PenalizedLikelihood& likelihood, const Vector& beta,
                  const Matrix& contrasts,
                  const std::vector<Eigen::Index>& profiled_indices,
                  Fields& fields, Runner& runner) {
  const PenalizedLikelihood::Point optimum = likelihood.evaluate_at(beta);
  runner.map_in_order(
      profiled_indices.size(), kMaxRows,
      [&](std::size_t i) {
        return compute_profile(likelihood, optimum,
                               contrasts.row(profiled_indices[i]));
      },
      [&](std::size_t i, const std::vector<ProfilePoint>& points) {
        for (const ProfilePoint& point : points) {
          fields["profile_terms"].push_back(
              static_cast<double>(profiled_indices[i] + 1));
          fields["profile_values"].push_back(point.value);
          fields["profile_roots"].push_back(point.signed_root);
          fields["profile_slopes"].push_back(point.slope);
        }
      });
}

}  // namespace

Fields compute_inference_fields(const LogitFit& fit, Penalty penalty,
                                const Table& observed, Runner& runner) {
  if (fit.design.term_count() > kMaxTermCount ||
      static_cast<double>(fit.design.term_count()) >= count_observed(observed))
    return {};
  const Matrix contrasts = make_reported_contrasts(fit, observed);
  const bool is_robust = !has_likelihood(observed);
  const auto [covariance, degrees_of_freedom] = compute_covariance(
      fit.design, fit.table, fit.coefficients, contrasts, is_robust, runner);
  Fields fields;
  fields["covariance"].assign(covariance.data(),
                              covariance.data() + covariance.size());
  fields["degrees"].assign(
      degrees_of_freedom.data(),
      degrees_of_freedom.data() + degrees_of_freedom.size());
  if (penalty == Penalty::kNone || is_robust) return fields;

  const bool is_firth = penalty == Penalty::kFirth;
  const Table& table = is_firth ? observed : fit.table;
  const double max_profile_count =
      (is_firth ? kFirthProfileBudget : kFlacProfileBudget) /
      estimate_profile_cost(fit.design, table);
  std::vector<Eigen::Index> profiled_indices =
      order_by_variance(contrasts, covariance);
  profiled_indices.resize(std::min(
      profiled_indices.size(), static_cast<std::size_t>(max_profile_count)));
  fields["profile_terms"] = {};
  add_profiles({fit.design, table, is_firth ? 1.0 : 0.0, runner},
               fit.coefficients.values, contrasts, profiled_indices, fields,
               runner);
  return fields;
}

}  // namespace rosebud
