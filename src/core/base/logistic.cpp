#include "base/logistic.h"

#include <algorithm>
#include <array>

#include "base/pack_math.h"

namespace rosebud {

double log_loss(const double* log_odds, const double* weights,
                const double* positives, std::size_t count, double* risks) {
  double loss = 0;
  simd::dispatch([&](const auto& zero) ROSEBUD_INLINE {
    using P = std::decay_t<decltype(zero)>;
    P total;
    const auto accumulate_pack =
        [&](const double* pack_log_odds, const double* pack_weights,
            const double* pack_positives, double* pack_risks) ROSEBUD_INLINE {
          const auto logit = P(pack_log_odds).lanes;
          const auto is_positive = logit > 0;
          P odds;  // of the less likely label, to avoid overflow
          odds.lanes = is_positive ? -logit : logit;
          simd::apply_exp(odds);
          P risk;
          risk.lanes =
              (is_positive ? zero.lanes + 1 : odds.lanes) / (1 + odds.lanes);
          risk.store(pack_risks);
          simd::apply_log1p(odds);
          total.lanes += P(pack_weights).lanes *
                             (odds.lanes + (is_positive ? logit : zero.lanes)) -
                         P(pack_positives).lanes * logit;
        };
    std::size_t i = 0;
    for (; i + P::kWidth <= count; i += P::kWidth)
      accumulate_pack(log_odds + i, weights + i, positives + i, risks + i);
    std::array<std::array<double, P::kWidth>, 4> remainder{};
    std::copy(log_odds + i, log_odds + count, remainder[0].data());
    std::copy(weights + i, weights + count, remainder[1].data());
    std::copy(positives + i, positives + count, remainder[2].data());
    accumulate_pack(remainder[0].data(), remainder[1].data(),
                    remainder[2].data(), remainder[3].data());
    std::copy_n(remainder[3].data(), count - i, risks + i);
    loss = total.sum();
  });
  return loss;
}

}  // namespace rosebud
