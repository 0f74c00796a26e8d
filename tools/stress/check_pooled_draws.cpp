// A pooled draw of a chain must equal the concatenation of its separate draws.
// The draws of one chain can differ in whether they have weights and whether
// they have synthetic values.
#include <algorithm>
#include <vector>

#include "checks.h"
#include "sample/samplers.h"
#include "sampler_settings.h"

namespace rosebud {
namespace {

constexpr std::size_t kNegativeCount = 200;
constexpr std::size_t kRowCount = 220;
constexpr std::size_t kKeyCount = 16;
constexpr std::size_t kMaxDrawCount = 5;

// Whether each separate draw has weights, or has synthetic values.
using DrawFlags = std::vector<bool>;

// Counts the pooled draws that have a separate draw with a property directly
// after one without it, and the reverse.
struct TransitionCounts {
  std::size_t absent_to_present = 0;
  std::size_t present_to_absent = 0;

  void add(const DrawFlags& flags) {
    if (!std::is_sorted(flags.rbegin(), flags.rend())) ++absent_to_present;
    if (!std::is_sorted(flags.begin(), flags.end())) ++present_to_absent;
  }
  [[nodiscard]] bool has_both() const {
    return absent_to_present > 0 && present_to_absent > 0;
  }
};

struct Coverage {
  TransitionCounts weights;
  TransitionCounts synthetic_values;
};

bool has_any(const DrawFlags& flags) {
  return std::find(flags.begin(), flags.end(), true) != flags.end();
}

void append_values(const Draw& draw, const Table& table,
                   std::vector<double>& values, Runner& runner) {
  const Subset sample = draw.materialize(table, runner);
  for (std::size_t row = 0; row < sample.table().row_count; ++row)
    values.push_back(sample.table().columns[0][row]);
}

void check_pooled_draw(const PreparedSampler& prepared, const Table& table,
                       std::size_t draw_count, Key key, Coverage& coverage,
                       Runner& runner) {
  RowIndices expected_parents;
  Buffer<double> expected_weights;
  std::vector<double> expected_values;
  DrawFlags has_weights;
  DrawFlags has_synthetic_values;
  for (std::size_t i = 0; i < std::max<std::size_t>(draw_count, 1); ++i) {
    const Draw draw =
        prepared.draw(i == 0 ? key : key.child(kPoolStream).child(i), runner);
    for (std::size_t row = 0; row < draw.parents.size(); ++row) {
      expected_parents.push_back(draw.parents[row]);
      expected_weights.push_back(draw.weights.empty() ? 1 : draw.weights[row]);
    }
    append_values(draw, table, expected_values, runner);
    has_weights.push_back(!draw.weights.empty());
    has_synthetic_values.push_back(draw.write_numeric != nullptr);
  }
  if (!has_any(has_weights)) expected_weights.clear();
  coverage.weights.add(has_weights);
  coverage.synthetic_values.add(has_synthetic_values);

  const Draw pooled = prepared.draw_pooled(table, draw_count, key, runner);
  expect(pooled.parents == expected_parents,
         "pooled parents equal the concatenated parents");
  expect(pooled.weights == expected_weights,
         "pooled weights equal the concatenated weights, with 1 for an "
         "unweighted draw, and are empty if every draw is unweighted");
  std::vector<double> actual_values;
  append_values(pooled, table, actual_values, runner);
  expect(actual_values == expected_values,
         "pooled values equal the concatenated values");
}

// Checks the chain of under-sampling and then `second_kind`.
Coverage check_chain(const Table& table, const char* second_kind) {
  const std::vector<Settings> all_settings = make_sampler_settings(0.5);
  const auto find_settings = [&](const char* kind) {
    return *std::find_if(all_settings.begin(), all_settings.end(),
                         [&](const Settings& settings) {
                           return settings.equals("kind", kind);
                         });
  };
  const SamplerPtr chain =
      make_sampler({{"kind", "chain"},
                    {"samplers", Settings::List{find_settings("under"),
                                                find_settings(second_kind)}}});
  Runner runner(2);
  const PreparedSamplerPtr prepared = chain->prepare(table, Key(), runner);
  Coverage coverage;
  for (std::size_t seed = 0; seed < kKeyCount; ++seed) {
    for (std::size_t draw_count = 0; draw_count <= kMaxDrawCount; ++draw_count)
      check_pooled_draw(*prepared, table, draw_count, Key(seed), coverage,
                        runner);
  }
  return coverage;
}

}  // namespace

void check_pooled_draws() {
  // Under-sampling drops all 7 rows of value 3 from about half of the draws,
  // which leaves too few distinct values for ROSE to smooth.
  std::vector<double> values(kRowCount);
  for (std::size_t row = 0; row < kRowCount; ++row)
    values[row] = row < 7 ? 3 : static_cast<double>(row % 3);
  std::vector<Label> labels(kRowCount, 1);
  std::fill_n(labels.begin(), kNegativeCount, 0);
  Table table{{{{values.data()}, {}}}, labels.data(), kRowCount};
  expect(check_chain(table, "rose").synthetic_values.has_both(),
         "the pooled draws mix synthetic and copied draws in both orders");

  // In about half of the draws, the weight of row 0 exceeds the threshold of
  // priority sampling. In the others all weights are equal, and are omitted.
  std::vector<double> weights(kRowCount, 1);
  weights[0] = 10.5;
  table.weights = weights.data();
  expect(check_chain(table, "over").weights.has_both(),
         "the pooled draws mix weighted and unweighted draws in both orders");
  for (const char* kind : {"rose", "smote"}) check_chain(table, kind);
}

}  // namespace rosebud
