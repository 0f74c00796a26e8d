#include "learn/linear/row_terms.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "base/pack_math.h"

namespace rosebud {

RowTerms::RowTerms(const BlockArray& log_odds, const Table& table, Range rows) {
  const std::size_t length = simd::padded_length(rows.size());
  BlockArray signs;
  for (std::size_t i = 0; i < rows.size(); ++i)
    signs[i] = 2 * table.labels[rows.begin + i] - 1;
  std::fill(signs.data() + rows.size(), signs.data() + length, 0);

  BlockArray odds;          // of the less likely label
  BlockArray hinge_losses;  // max(0, -margin)
  double product = 1;       // each factor is at most 2, so one log per block
  simd::dispatch([&](const auto& zero) ROSEBUD_INLINE {
    using Lanes = std::decay_t<decltype(zero)>;
    auto products = zero.lanes + 1;
    Lanes hinge_total;
    for (std::size_t i = 0; i < length; i += Lanes::kWidth) {
      const auto sign = Lanes(&signs[i]).lanes;
      const auto margin = sign * Lanes(&log_odds[i]).lanes;
      const auto is_misclassified = margin < 0;
      Lanes root;
      Lanes scratch;
      root.lanes = (is_misclassified ? margin : -margin) / 2;
      simd::apply_exp(root);
      scratch.lanes = root.lanes * root.lanes * (sign * sign);
      scratch.store(&odds[i]);
      products *= 1 + scratch.lanes;
      const auto max_probability = 1 / (1 + scratch.lanes);
      scratch.lanes =
          sign * (is_misclassified ? max_probability
                                   : scratch.lanes * max_probability);
      scratch.store(&residuals[i]);
      root.lanes *= max_probability;
      root.store(&sqrt_weights[i]);
      scratch.lanes = is_misclassified ? -margin : zero.lanes;
      scratch.store(&hinge_losses[i]);
      hinge_total.lanes += scratch.lanes;
    }
    for (std::size_t i = 0; i < Lanes::kWidth; ++i) product *= products[i];
    deviance = 2 * hinge_total.sum();
  });
  if (table.weights == nullptr) {
    deviance += 2 * std::log(product);
    return;
  }
  simd::dispatch([&](const auto& zero) ROSEBUD_INLINE {
    using Lanes = std::decay_t<decltype(zero)>;
    for (std::size_t i = 0; i < length; i += Lanes::kWidth) {
      Lanes loss(&odds[i]);
      simd::apply_log1p(loss);
      loss.lanes += Lanes(&hinge_losses[i]).lanes;
      loss.store(&hinge_losses[i]);
    }
  });
  deviance = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double weight = table.weights[rows.begin + i];
    residuals[i] *= weight;
    sqrt_weights[i] *= std::sqrt(weight);
    deviance += 2 * weight * hinge_losses[i];
  }
}

}  // namespace rosebud
