#include "learn/linear/covariance.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "data/subset.h"
#include "learn/linear/firth.h"

namespace rosebud {
namespace {

// Each jackknifed group costs one linear solve. The remaining groups hold too
// little of the information for their deletion to matter.
constexpr std::size_t kMaxJackknifeGroups = 500;

// The score vector of one group of rows, and the terms at which it may be
// nonzero.
class GroupScore {
 public:
  explicit GroupScore(const Design& design)
      : dense_term_count_(to_eigen_index(design.dense_term_count())),
        score_(Vector::Zero(to_eigen_index(design.term_count()))) {}

  void add_row(const DesignBlock& block, std::size_t i, double residual) {
    block.for_each_term(i, [&](std::uint32_t term, double value) {
      score_[term] += residual * value;
      if (term >= dense_term_count_) dummies_.push_back(term);
    });
  }

  // Adds the score's outer product to the lower triangle of `products`, and
  // resets the score.
  void flush_outer_product(Matrix& products) {
    std::sort(dummies_.begin(), dummies_.end());
    dummies_.erase(std::unique(dummies_.begin(), dummies_.end()),
                   dummies_.end());
    for (Eigen::Index k = 0; k < dense_term_count_; ++k)
      products.row(k).head(k + 1) += score_[k] * score_.head(k + 1);
    for (std::size_t i = 0; i < dummies_.size(); ++i) {
      const std::uint32_t term = dummies_[i];
      products.row(term).head(dense_term_count_) +=
          score_[term] * score_.head(dense_term_count_);
      for (std::size_t j = 0; j <= i; ++j)
        products(term, dummies_[j]) += score_[term] * score_[dummies_[j]];
    }
    score_.head(dense_term_count_).setZero();
    for (const std::uint32_t term : dummies_) score_[term] = 0;
    dummies_.clear();
  }

 private:
  Eigen::Index dense_term_count_;
  Vector score_;
  std::vector<std::uint32_t> dummies_;
};

// Carter, Schnepel and Steigerwald's effective number of groups for each
// contrast: how evenly its variance would be distributed over the groups if all
// rows were independent.
class EffectiveGroupCounter {
 public:
  explicit EffectiveGroupCounter(const Matrix& influences)
      : term_influence_(influences.transpose()),
        row_influence_(influences.rows()),
        group_variance_(Vector::Zero(influences.rows())),
        total_variance_(group_variance_),
        squared_variances_(group_variance_) {}

  void add_row(const DesignBlock& block, std::size_t i, double variance) {
    row_influence_.setZero();
    block.for_each_term(i, [&](std::uint32_t term, double value) {
      row_influence_ += value * term_influence_.row(term).transpose();
    });
    group_variance_ += variance * row_influence_.cwiseAbs2();
  }

  void end_group() {
    total_variance_ += group_variance_;
    squared_variances_ += group_variance_.cwiseAbs2();
    group_variance_.setZero();
  }

  [[nodiscard]] Vector count() const {
    return total_variance_.cwiseAbs2().cwiseQuotient(squared_variances_);
  }

 private:
  Matrix term_influence_;
  Vector row_influence_;
  Vector group_variance_;
  Vector total_variance_;
  Vector squared_variances_;
};

int get_group(const Table& table, std::size_t row) {
  return table.groups != nullptr ? table.groups[row] : AugmentedRows::kNoGroup;
}

RowIndices sort_rows_by_group(const Table& table) {
  RowIndices row_indices = make_row_sequence(table.row_count);
  if (table.groups == nullptr) return row_indices;
  std::stable_sort(row_indices.begin(), row_indices.end(),
                   [&](RowIndex a, RowIndex b) {
                     return table.groups[a] < table.groups[b];
                   });
  return row_indices;
}

// By group code: whether the group is among the kMaxJackknifeGroups largest.
std::vector<bool> mark_largest_groups(const std::vector<double>& sizes) {
  std::vector<double> sorted = sizes;
  sorted.resize(std::max(sizes.size(), kMaxJackknifeGroups + 1));
  const auto cutoff = sorted.begin() + kMaxJackknifeGroups;
  std::nth_element(sorted.begin(), cutoff, sorted.end(), std::greater<>());
  std::vector<bool> is_largest(sizes.size());
  for (std::size_t g = 0; g < sizes.size(); ++g)
    is_largest[g] = sizes[g] > *cutoff;
  return is_largest;
}

// By group code: the observation count, which is 0 for an unused code.
std::vector<double> count_group_sizes(const Table& table) {
  std::vector<double> sizes;
  for (std::size_t row = 0; row < table.row_count; ++row) {
    if (get_group(table, row) == AugmentedRows::kNoGroup) continue;
    const auto group = static_cast<std::size_t>(table.groups[row]);
    sizes.resize(std::max(sizes.size(), group + 1));
    sizes[group] += get_frequency(table, row);
  }
  return sizes;
}

class CovarianceEstimator {
 public:
  CovarianceEstimator(const Design& design, const Table& table,
                      const Coefficients& fitted, const Matrix& contrasts,
                      Runner& runner)
      : design_(design),
        table_(table),
        fitted_(fitted),
        contrasts_(contrasts),
        runner_(runner),
        information_(evaluate_likelihood(design, table, fitted.values, runner)
                         .information),
        factor_(information_, runner),
        influences_(contrasts.rows(), contrasts.cols()) {
    for (Eigen::Index a = 0; a < contrasts.rows(); ++a)
      influences_.row(a) = factor_.solve(contrasts.row(a));
  }

  [[nodiscard]] Covariance compute_model_based() const {
    return {multiply_transposed(contrasts_, influences_), {}};
  }

  [[nodiscard]] Covariance compute_robust() const {
    const std::vector<double> sizes = count_group_sizes(table_);
    const std::vector<bool> is_jackknifed = mark_largest_groups(sizes);
    const double unit_count =
        sizes.empty()
            ? count_observed(table_)
            : static_cast<double>(sizes.size() -
                                  std::count(sizes.begin(), sizes.end(), 0.0));
    Covariance covariance = compute_sandwich(is_jackknifed);
    covariance.values *= unit_count / (unit_count - 1);
    covariance.values +=
        compute_jackknife(is_jackknifed) * ((unit_count - 1) / unit_count);
    return covariance;
  }

 private:
  // Returns a * b', with a checkpoint for each row of `a`.
  [[nodiscard]] Matrix multiply_transposed(const Matrix& a,
                                           const Matrix& b) const {
    Matrix products(a.rows(), b.rows());
    for (Eigen::Index i = 0; i < a.rows(); ++i) {
      runner_.checkpoint();
      for (Eigen::Index j = 0; j < b.rows(); ++j)
        products(i, j) = a.row(i).dot(b.row(j));
    }
    return products;
  }

  // Returns the sandwich covariance of the rows that are not jackknifed, and
  // the degrees of freedom of all groups.
  [[nodiscard]] Covariance compute_sandwich(
      const std::vector<bool>& is_jackknifed) const {
    const Subset by_group(table_, sort_rows_by_group(table_));
    const Table& table = by_group.table();
    const Blocks blocks = make_design_blocks(table);
    DesignBlock block;
    GroupScore score(design_);
    EffectiveGroupCounter effective_groups(influences_);
    Matrix products = Matrix::Zero(contrasts_.cols(), contrasts_.cols());
    for (std::size_t b = 0; b < blocks.count(); ++b) {
      runner_.checkpoint();
      design_.fill(table, blocks[b], block);
      const RowTerms terms(
          compute_log_odds(block, fitted_.values, table, blocks[b]), table,
          blocks[b]);
      for (std::size_t i = 0; i < block.row_count; ++i) {
        const std::size_t row = blocks[b].begin + i;
        const int group = get_group(table, row);
        const double frequency = get_frequency(table, row);
        if (group == AugmentedRows::kNoGroup) {
          score.add_row(block, i, terms.residuals[i] / std::sqrt(frequency));
          score.flush_outer_product(products);
          continue;
        }
        if (!is_jackknifed[group]) score.add_row(block, i, terms.residuals[i]);
        effective_groups.add_row(block, i,
                                 terms.sqrt_weights[i] * terms.sqrt_weights[i] *
                                     table.weight(row) / frequency);
        if (row + 1 < table.row_count && table.groups[row + 1] == group)
          continue;
        score.flush_outer_product(products);
        effective_groups.end_group();
      }
    }
    const Matrix variance = products.selfadjointView<Eigen::Lower>();
    Covariance covariance{
        multiply_transposed(influences_,
                            multiply_transposed(influences_, variance)),
        {}};
    if (table.groups != nullptr)
      covariance.degrees_of_freedom = effective_groups.count().array() - 1;
    return covariance;
  }

  [[nodiscard]] Matrix compute_jackknife(
      const std::vector<bool>& is_jackknifed) const {
    std::map<int, RowIndices> group_rows;
    for (RowIndex row = 0; row < table_.row_count; ++row) {
      const int group = get_group(table_, row);
      if (group != AugmentedRows::kNoGroup && is_jackknifed[group])
        group_rows[group].push_back(row);
    }
    Matrix changes(contrasts_.rows(), to_eigen_index(group_rows.size()));
    Eigen::Index column = 0;
    for (const auto& [group, row_indices] : group_rows)
      changes.col(column++) = compute_deletion_change(row_indices);
    return multiply_transposed(changes, changes);
  }

  // Returns the negated one-step Newton change in each contrast when
  // `row_indices` are deleted. It is NaN for a contrast that the other rows do
  // not identify.
  [[nodiscard]] Vector compute_deletion_change(
      const RowIndices& row_indices) const {
    // A small fraction of the rows' information is retained, so that such a
    // contrast is detected by its inflated variance rather than by rounding
    // error.
    constexpr double kRemovedFraction = 1 - 1e-6;
    constexpr double kMaxVarianceInflation = 1e3;
    const LikelihoodEvaluation deleted = evaluate_likelihood(
        design_, Subset(table_, row_indices).table(), fitted_.values, runner_);
    Information remaining{
        information_.lower - kRemovedFraction * deleted.information.lower,
        information_.diagonal -
            kRemovedFraction * deleted.information.diagonal};
    for (Eigen::Index k = 0; k < remaining.lower.cols(); ++k) {
      if (fitted_.aliased[k]) remaining.lower(k, k) = 0;
    }
    const InformationFactor factor(std::move(remaining), runner_);
    const Vector step = factor.solve(deleted.gradient);
    const bool is_near_singular =
        factor_.log_determinant() - factor.log_determinant() >
        std::log(kMaxVarianceInflation);
    Vector changes(contrasts_.rows());
    for (Eigen::Index a = 0; a < contrasts_.rows(); ++a) {
      const auto contrast = contrasts_.row(a);
      const bool is_unidentified =
          is_near_singular &&
          contrast.dot(factor.solve(contrast)) >
              kMaxVarianceInflation * contrast.dot(influences_.row(a));
      changes[a] = is_unidentified ? kMissing : contrast.dot(step);
    }
    return changes;
  }

  const Design& design_;
  const Table& table_;
  const Coefficients& fitted_;
  const Matrix& contrasts_;
  Runner& runner_;
  Information information_;
  InformationFactor factor_;
  Matrix influences_;  // by contrast: its derivative in each term's score
};

}  // namespace

Covariance compute_covariance(const Design& design, const Table& table,
                              const Coefficients& fitted,
                              const Matrix& contrasts, bool is_robust,
                              Runner& runner) {
  const CovarianceEstimator estimator(design, table, fitted, contrasts, runner);
  Covariance covariance =
      is_robust ? estimator.compute_robust() : estimator.compute_model_based();
  Matrix& values = covariance.values;
  values = Matrix(values.selfadjointView<Eigen::Lower>());
  // The contrast is zero, or its variance was lost to rounding.
  for (Eigen::Index a = 0; a < values.rows(); ++a) {
    if (values(a, a) > 0) continue;
    values.row(a).setConstant(kMissing);
    values.col(a).setConstant(kMissing);
  }
  return covariance;
}

}  // namespace rosebud
