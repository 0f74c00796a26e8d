#include "learn/linear/information.h"

#include <cmath>
#include <utility>

namespace rosebud {
namespace {

using Entries = InformationFactor::Entries;

constexpr std::size_t kMinEntriesForCheckpoint = 64;
constexpr double kRelativePivotTolerance = 1e-11;
// The reciprocal of a smaller pivot could overflow in later products.
constexpr double kMinPivot = 1e-290;

std::vector<Entries> collect_cross_entries(const Matrix& lower) {
  const Eigen::Index solved_term_count = lower.cols();
  std::vector<Entries> cross_entries(lower.rows() - solved_term_count);
  for (std::size_t l = 0; l < cross_entries.size(); ++l) {
    const double* const row = &lower(solved_term_count + to_eigen_index(l), 0);
    for (Eigen::Index k = 0; k < solved_term_count; ++k) {
      if (row[k] != 0) cross_entries[l].emplace_back(k, row[k]);
    }
  }
  return cross_entries;
}

double dot(const Entries& entries, const double* values) {
  double sum = 0;
  for (const auto& [k, entry] : entries) sum += entry * values[k];
  return sum;
}

Matrix compute_schur_complement(Matrix lower,
                                const std::vector<Entries>& cross_entries,
                                const Vector& inverse_diagonal,
                                Runner& runner) {
  const Eigen::Index solved_term_count = lower.cols();
  if (cross_entries.empty()) return lower;
  Matrix complement = lower.topRows(solved_term_count);
  for (std::size_t l = 0; l < cross_entries.size(); ++l) {
    if (cross_entries[l].size() > kMinEntriesForCheckpoint) runner.checkpoint();
    for (const auto& [a, first] : cross_entries[l]) {
      const double mean = inverse_diagonal[to_eigen_index(l)] * first;
      for (const auto& [b, second] : cross_entries[l]) {
        if (b > a) break;
        complement(a, b) -= mean * second;
      }
    }
  }
  // For a term that is collinear with the long factor, only rounding error
  // remains.
  for (Eigen::Index k = 0; k < solved_term_count; ++k) {
    if (complement(k, k) < kRelativePivotTolerance * lower(k, k))
      complement(k, k) = 0;
  }
  return complement;
}

}  // namespace

InformationFactor::InformationFactor(Information information, Runner& runner)
    : inverse_diagonal_(information.diagonal.unaryExpr(
          [](double value) { return value > kMinPivot ? 1 / value : 0; })),
      cross_entries_(collect_cross_entries(information.lower)),
      schur_factor_(
          compute_schur_complement(std::move(information.lower), cross_entries_,
                                   inverse_diagonal_, runner),
          runner) {}

std::vector<bool> InformationFactor::redundant_terms() const {
  std::vector<bool> redundant;
  redundant.reserve(schur_factor_.lower().cols() + inverse_diagonal_.size());
  for (Eigen::Index k = 0; k < schur_factor_.lower().cols(); ++k)
    redundant.push_back(schur_factor_.is_redundant(k));
  for (Eigen::Index l = 0; l < inverse_diagonal_.size(); ++l)
    redundant.push_back(inverse_diagonal_[l] == 0);
  return redundant;
}

Vector InformationFactor::solve(const Vector& b) const {
  const Eigen::Index solved_term_count = schur_factor_.lower().cols();
  Vector reduced = b.head(solved_term_count);
  for (Eigen::Index l = 0; l < inverse_diagonal_.size(); ++l) {
    for (const auto& [k, entry] : cross_entries_[l])
      reduced[k] -= b[solved_term_count + l] * inverse_diagonal_[l] * entry;
  }
  Vector x(b.size());
  x.head(solved_term_count) = schur_factor_.solve(std::move(reduced));
  for (Eigen::Index l = 0; l < inverse_diagonal_.size(); ++l)
    x[solved_term_count + l] =
        inverse_diagonal_[l] *
        (b[solved_term_count + l] - dot(cross_entries_[l], x.data()));
  return x;
}

double InformationFactor::log_determinant() const {
  double total = 0;
  for (Eigen::Index k = 0; k < schur_factor_.lower().cols(); ++k)
    total += schur_factor_.is_redundant(k)
                 ? 0
                 : 2 * std::log(schur_factor_.lower()(k, k));
  for (Eigen::Index l = 0; l < inverse_diagonal_.size(); ++l)
    total -= inverse_diagonal_[l] == 0 ? 0 : std::log(inverse_diagonal_[l]);
  return total;
}

Information InformationFactor::inverse(Runner& runner) const {
  const Eigen::Index solved_term_count = schur_factor_.lower().cols();
  Information inverse;
  inverse.lower.resize(solved_term_count + inverse_diagonal_.size(),
                       solved_term_count);
  inverse.diagonal = inverse_diagonal_;
  inverse.lower.topRows(solved_term_count) = schur_factor_.inverse(runner);
  runner.for_each(
      cross_entries_.size(), inverse.lower.size(), [&](std::size_t l) {
        const double scale = inverse_diagonal_[to_eigen_index(l)];
        auto row = inverse.lower.row(solved_term_count + to_eigen_index(l));
        row.setZero();
        for (const auto& [k, entry] : cross_entries_[l])
          row -= scale * entry * inverse.lower.row(k);
        inverse.diagonal[to_eigen_index(l)] -=
            scale * dot(cross_entries_[l], row.data());
      });
  return inverse;
}

}  // namespace rosebud
