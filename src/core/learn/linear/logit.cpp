// The logit as a learner.
#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "learn/learner.h"
#include "learn/linear/firth.h"
#include "learn/linear/inference.h"
#include "learn/linear/irls.h"
#include "learn/linear/logit_model.h"
#include "learn/linear/profile.h"

namespace rosebud {
namespace {

// A category without training rows gets the weighted mean effect. Unlike the
// reference level's effect, that is independent of the order of the levels.
void impute_unseen_effects(const std::vector<double>& category_weights,
                           double* effects) {
  const double average =
      std::inner_product(category_weights.begin(), category_weights.end(),
                         effects, 0.0) /
      std::accumulate(category_weights.begin(), category_weights.end(), 0.0);
  for (std::size_t i = 0; i < category_weights.size(); ++i) {
    if (category_weights[i] == 0) effects[i] = average;
  }
}

// The fields that make_logit_model() reads, and the `deviance`.
Record make_record(const Design& design, const Coefficients& fitted,
                   const Table& table) {
  Fields fields{{"intercept", {fitted.values[0]}},
                {"deviance", {fitted.deviance}}};
  std::vector<double>& centers = fields["centers"];
  std::vector<double>& lower_bounds = fields["lowest"];
  std::vector<double>& upper_bounds = fields["highest"];
  std::vector<double>& effects = fields["effects"];
  std::vector<double>& status = fields["status"];
  for (std::size_t j = 0; j < table.columns.size(); ++j) {
    const Design::ColumnTerms& column = design.columns()[j];
    const std::size_t first = effects.size();
    centers.push_back(column.moments.mean);
    lower_bounds.push_back(column.bounds.low);
    upper_bounds.push_back(column.bounds.high);
    for (const std::uint32_t term : column.terms) {
      const bool is_absent = term == Design::kNoTerm;
      effects.push_back(is_absent ? 0 : fitted.values[term]);
      status.push_back(is_absent              ? kNotATerm
                       : fitted.aliased[term] ? kAliased
                                              : kEstimated);
    }
    if (!table.columns[j].field.is_numeric()) {
      impute_unseen_effects(column.category_weights, &effects[first]);
    } else if (column.terms[0] == Design::kNoTerm) {
      status[first] = kAliased;
    } else {
      effects[first] /= column.moments.sd;
    }
  }
  return {"logit", std::move(fields)};
}

// Returns the one-based indices of the separated terms among the reported
// coefficients.
std::vector<double> find_separated_indices(const Design& design,
                                           const Coefficients& fitted) {
  std::vector<double> indices;
  double index = 1;
  for (const Design::ColumnTerms& column : design.columns()) {
    for (std::size_t i = 0; i < column.terms.size(); ++i) {
      if (column.is_reported(i)) ++index;
      if (std::binary_search(fitted.separated.begin(), fitted.separated.end(),
                             column.terms[i]))
        indices.push_back(index);
    }
  }
  return indices;
}

// Each Firth iteration inverts the information matrix, which on a large system
// costs far more than an unpenalized iteration.
bool is_flac_feasible(const Design& design) {
  constexpr double kMaxInversionCost = 1e8;
  const auto solved_term_count =
      static_cast<double>(design.solved_term_count());
  return static_cast<double>(design.term_count()) * solved_term_count *
             solved_term_count <=
         kMaxInversionCost;
}

class Logit : public Learner {
 public:
  explicit Logit(const Settings& settings)
      : firth_(settings.get_optional_number("firth")),
        computes_inference_(settings.has("covariance")) {}

  void check(const Table& table) const override { check_logistic_size(table); }

  [[nodiscard]] bool fits_offsets() const override { return true; }

  FitResult fit(const TrainingInput& training, Runner& runner) const override {
    const Table& table = training.table;
    check(table);
    const Design design(table, runner);
    const bool is_firth = firth_ == 1;
    const Coefficients fitted = fit_logistic(design, table, is_firth, runner);
    Record record;
    if (!firth_ && !fitted.separated.empty() && is_flac_feasible(design)) {
      record = fit_flac(design, table, runner);
      record.fields["shrunk"] = {1};
    } else if (is_firth && computes_inference_) {
      const AugmentedRows augmented(design, table, fitted.values, false,
                                    runner);
      record = make_final_record({design, augmented.table(), fitted},
                                 Penalty::kFirth, table, runner);
    } else {
      record = make_final_record({design, table, fitted}, Penalty::kNone, table,
                                 runner);
    }
    record.fields["separated"] = find_separated_indices(design, fitted);
    return {make_logit_model(std::move(record))};
  }

 private:
  // Firth's penalty alone shrinks probabilities towards 0.5, so a small
  // category with no positives would get an above-average risk. With a separate
  // intercept (FLAC), the pseudo-observations shrink towards the mean risk and
  // leave it unchanged.
  Record fit_flac(const Design& design, const Table& table,
                  Runner& runner) const {
    constexpr double kMaxPreciseFitCost = 5e7;
    constexpr double kPreciseTolerance = 1e-8;
    // Only this fit's leverages are used, so an expensive one can be
    // approximate.
    const double tolerance =
        estimate_profile_cost(design, table) < kMaxPreciseFitCost
            ? kPreciseTolerance
            : 1;
    const Coefficients firth_fit = fit_firth(design, table, tolerance, runner);
    const AugmentedRows augmented(design, table, firth_fit.values, true,
                                  runner);
    const Design augmented_design = design.with_extra_factor(augmented.table());
    // The pseudo-observations start near a probability of 0.5.
    const Eigen::Index indicator_term =
        augmented_design.columns().back().terms[2];
    Vector start(firth_fit.values.size() + 1);
    start << firth_fit.values.head(indicator_term),
        -fit_null_model(design, table)[0],
        firth_fit.values.tail(firth_fit.values.size() - indicator_term);
    Coefficients fitted =
        fit_logistic_from(augmented_design, augmented.table(), start, runner);
    Table observed = augmented.table();
    observed.row_count = table.row_count;
    fitted.deviance =
        evaluate_likelihood(augmented_design, observed, fitted.values, runner)
            .deviance;
    return make_final_record({augmented_design, augmented.table(), fitted},
                             Penalty::kFlac, table, runner);
  }

  Record make_final_record(const LogitFit& fit, Penalty penalty,
                           const Table& observed, Runner& runner) const {
    Record record = make_record(fit.design, fit.coefficients, observed);
    if (computes_inference_)
      record.fields.merge(
          compute_inference_fields(fit, penalty, observed, runner));
    return record;
  }

  std::optional<double> firth_;  // if unset, penalize only under separation
  bool computes_inference_;
};

}  // namespace

LearnerPtr make_logit(const Settings& settings) {
  return std::make_unique<Logit>(settings);
}

}  // namespace rosebud
