#include "learn/linear/likelihood.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rosebud {
namespace {

// `block` has been multiplied by `row_terms.sqrt_weights`. A sample keeps the
// rows generated from one parent adjacent, so each run of rows with the same
// dummies is summed first.
void add_dummy_terms(const DesignBlock& block, const RowTerms& row_terms,
                     LikelihoodEvaluation& sums) {
  const simd::Panel dense = block.dense();
  Vector weighted = Vector::Zero(to_eigen_index(dense.count));
  double residual = 0;
  for (std::size_t i = 0; i < block.row_count; ++i) {
    for (std::size_t k = 0; k < dense.count; ++k)
      weighted[to_eigen_index(k)] += row_terms.sqrt_weights[i] * dense[k][i];
    residual += row_terms.residuals[i];
    const std::uint32_t* const dummies = block.dummies(i);
    const std::uint32_t* const next = block.dummies(i + 1);
    if (i + 1 < block.row_count && std::equal(dummies, next, next)) continue;
    const double weight = weighted[0];
    for (std::size_t f = 0; f < block.factor_count; ++f) {
      if (dummies[f] == Design::kNoTerm) continue;
      sums.gradient[dummies[f]] += residual;
      auto row = sums.information.lower.row(dummies[f]);
      row.head(weighted.size()) += weighted;
      const Eigen::Index diagonal_index = dummies[f] - row.size();
      (diagonal_index < 0 ? row[dummies[f]]
                          : sums.information.diagonal[diagonal_index]) +=
          weight;
      for (std::size_t g = 0; g < f; ++g) {
        if (dummies[g] != Design::kNoTerm) row[dummies[g]] += weight;
      }
    }
    weighted.setZero();
    residual = 0;
  }
}

// Overwrites the block.
void add_block(DesignBlock& block, const Table& table, Range range,
               const Vector& beta, LikelihoodEvaluation& sums, Runner& runner) {
  const RowTerms row_terms(compute_log_odds(block, beta, table, range), table,
                           range);
  const simd::Panel dense = block.dense();
  sums.deviance += row_terms.deviance;
  simd::add_dot_products(dense, row_terms.residuals.data(),
                         sums.gradient.data());
  simd::multiply(block.values.data(), dense.count, dense.length,
                 row_terms.sqrt_weights.data());
  Matrix& lower = sums.information.lower;
  simd::add_cross_products(dense, lower.data(), lower.cols(), runner);
  if (block.factor_count > 0) add_dummy_terms(block, row_terms, sums);
}

}  // namespace

BlockArray compute_linear_predictor(const DesignBlock& block,
                                    const Vector& beta) {
  BlockArray log_odds;
  simd::combine_linearly(block.dense(), beta.data(), log_odds.data());
  for (std::size_t f = 0; f < block.factor_count; ++f) {
    for (std::size_t i = 0; i < block.row_count; ++i) {
      const std::uint32_t term = block.dummies(i)[f];
      log_odds[i] += term != Design::kNoTerm ? beta[term] : 0;
    }
  }
  return log_odds;
}

BlockArray compute_log_odds(const DesignBlock& block, const Vector& beta,
                            const Table& table, Range rows) {
  BlockArray log_odds = compute_linear_predictor(block, beta);
  for (std::size_t i = 0; table.offsets != nullptr && i < rows.size(); ++i)
    log_odds[i] += table.offsets[rows.begin + i];
  return log_odds;
}

Vector fit_null_model(const Design& design, const Table& table) {
  const std::vector<double> totals = table.class_weights();
  double intercept = std::log(totals[1] / totals[0]);
  for (std::size_t row = 0; table.offsets != nullptr && row < table.row_count;
       ++row)
    intercept -=
        table.offsets[row] * table.weight(row) / (totals[0] + totals[1]);
  return Vector::Unit(to_eigen_index(design.term_count()), 0) * intercept;
}

LikelihoodEvaluation evaluate_likelihood(const Design& design,
                                         const Table& table, const Vector& beta,
                                         Runner& runner) {
  const Eigen::Index solved_term_count =
      to_eigen_index(design.solved_term_count());
  // Each chunk holds a full information matrix, so wide designs use fewer
  // chunks.
  const Blocks blocks = make_design_blocks(table);
  const Blocks chunks(blocks.count(), 16 + design.term_count() / 8);
  const auto sum_chunk = [&](std::size_t p) {
    LikelihoodEvaluation chunk_sums{
        0,
        Vector::Zero(beta.size()),
        {Matrix::Zero(beta.size(), solved_term_count),
         Vector::Zero(beta.size() - solved_term_count)}};
    DesignBlock block;
    for (std::size_t b = chunks[p].begin; b < chunks[p].end; ++b) {
      if (b % 16 == 15) runner.checkpoint();
      design.fill(table, blocks[b], block);
      add_block(block, table, blocks[b], beta, chunk_sums, runner);
    }
    return chunk_sums;
  };
  LikelihoodEvaluation total;
  runner.map_in_order(
      chunks.count(),
      table.row_count / chunks.count() * (8 + design.term_count()), sum_chunk,
      [&](std::size_t p, LikelihoodEvaluation& chunk_sums) {
        if (p == 0) {
          total = std::move(chunk_sums);
          return;
        }
        total.deviance += chunk_sums.deviance;
        total.gradient += chunk_sums.gradient;
        total.information.lower += chunk_sums.information.lower;
        total.information.diagonal += chunk_sums.information.diagonal;
      },
      max_matrices_per_thread(design.term_count()));
  return total;
}

}  // namespace rosebud
