#include "learn/linear/logit_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "base/cholesky.h"
#include "base/errors.h"
#include "base/simd.h"

namespace rosebud {
namespace {

// A numeric column has two effects: its slope about its center, and the effect
// of a missing value. A categorical column has one for each Column::category().
std::size_t count_effects(Field field) {
  return field.is_numeric() ? 2 : field.level_count + 2;
}

class LogitModel : public Model {
 public:
  explicit LogitModel(Record record) : record_(std::move(record)) {}

  [[nodiscard]] Record save() const override { return record_; }

  [[nodiscard]] Description describe(const Table& table) const override {
    Description description{table.columns.size()};
    description.intercept = record_.field("intercept")[0];
    description.add_coefficient(kMissing, kMissing, description.intercept);
    const double* effects = record_.field("effects").data();
    const double* status = record_.field("status").data();
    for (std::size_t j = 0; j < table.columns.size(); ++j) {
      const std::size_t effect_count = count_effects(table.columns[j].field);
      if (table.columns[j].field.is_numeric()) {
        const simd::LinearTerm linear_term = get_linear_term(j, effects);
        description.terms.push_back(description.add_feature(
            {DerivedFeature::Type::kLinear,
             {j},
             {linear_term.lower_bound, linear_term.upper_bound},
             {linear_term.slope, linear_term.center},
             linear_term.if_missing}));
        description.metadata["estimate"][0] -=
            linear_term.slope * linear_term.center;
      } else {
        description.terms.push_back(
            description.add_lookup(j, {effects, effects + effect_count}));
      }
      for (std::size_t i = 0; i < effect_count; ++i, ++effects, ++status) {
        if (*status == kNotATerm) continue;
        description.add_coefficient(
            static_cast<double>(j + 1),
            i + 1 < effect_count ? static_cast<double>(i) : kMissing,
            *status == kAliased ? kMissing : *effects);
      }
    }
    if (record_.fields.count("covariance") > 0)
      description.metadata["covariance"] = record_.field("covariance");
    return description;
  }

 private:
  void score_rows(const Table& table, Range rows, double* out) const override {
    double* const sums = out + rows.begin;
    std::fill_n(sums, rows.size(), record_.field("intercept")[0]);
    const std::vector<const double*> effects = get_column_effects(table);
    for (std::size_t j = 0; j < table.columns.size(); ++j)
      add_column(table.columns[j], j, effects[j], rows, sums);
    std::transform(sums, sums + rows.size(), sums, soft_clip);
  }

  // Uses prefix and suffix sums over the columns. Subtracting a column from the
  // total would break ties through rounding error.
  void score_variants(Table table, const std::vector<ColumnOverride>& variants,
                      Range rows, double* out) const override {
    const std::size_t column_count = table.columns.size();
    const std::vector<const double*> effects = get_column_effects(table);
    Matrix prefix_sums =
        Matrix::Zero(to_eigen_index(column_count), to_eigen_index(rows.size()));
    Matrix suffix_sums = prefix_sums;
    prefix_sums.row(0).setConstant(record_.field("intercept")[0]);
    const auto extend_sums = [&](Matrix& sums, std::size_t from,
                                 std::size_t to) {
      sums.row(to_eigen_index(to)) = sums.row(to_eigen_index(from));
      add_column(table.columns[from], from, effects[from], rows,
                 sums.row(to_eigen_index(to)).data());
    };
    for (std::size_t j = 1; j < column_count; ++j) {
      extend_sums(prefix_sums, j - 1, j);
      extend_sums(suffix_sums, column_count - j, column_count - j - 1);
    }
    for (const auto& [j, column] : variants) {
      double* const sums = out + rows.begin;
      Eigen::RowVectorXd::Map(sums, prefix_sums.cols()) =
          prefix_sums.row(to_eigen_index(j)) +
          suffix_sums.row(to_eigen_index(j));
      add_column(column, j, effects[j], rows, sums);
      std::transform(sums, sums + rows.size(), sums, soft_clip);
      out += table.row_count;
    }
  }

  // Returns a pointer to each column's first effect.
  [[nodiscard]] std::vector<const double*> get_column_effects(
      const Table& table) const {
    std::vector<const double*> starts{record_.field("effects").data()};
    for (const Column& column : table.columns)
      starts.push_back(starts.back() + count_effects(column.field));
    return starts;
  }

  // Adds to sums[0], ..., sums[rows.size() - 1].
  void add_column(const Column& column, std::size_t j, const double* effects,
                  Range rows, double* sums) const {
    if (column.field.is_numeric()) {
      add_numeric_column(column, get_linear_term(j, effects), rows, sums);
      return;
    }
    for (std::size_t i = 0; i < rows.size(); ++i)
      sums[i] += effects[column.category(rows.begin + i)];
  }

  static void add_numeric_column(Column column,
                                 const simd::LinearTerm& linear_term,
                                 Range rows, double* out) {
    std::array<double, kBlockRows> values;
    const std::size_t length = simd::padded_length(rows.size());
    column.read(rows.begin, rows.size(), values.data());
    std::fill(values.data() + rows.size(), values.data() + length, 0);
    simd::apply_linear_term(linear_term, values.data(), length);
    for (std::size_t i = 0; i < rows.size(); ++i) out[i] += values[i];
  }

  [[nodiscard]] simd::LinearTerm get_linear_term(std::size_t j,
                                                 const double* effects) const {
    return {record_.field("centers")[j], effects[0], effects[1],
            record_.field("lowest")[j], record_.field("highest")[j]};
  }

  Record record_;
};

}  // namespace

ModelPtr make_logit_model(Record record) {
  return std::make_unique<LogitModel>(std::move(record));
}

ModelPtr load_logit(const Record& record, const Table& table) {
  std::size_t effect_count = 0;
  for (const Column& column : table.columns)
    effect_count += count_effects(column.field);
  const auto require_finite = [&](const char* name, std::size_t length) {
    for (const double value : record.field(name, length))
      require_valid(std::isfinite(value));
  };
  require_finite("intercept", 1);
  require_finite("centers", table.columns.size());
  require_finite("effects", effect_count);
  require_finite("status", effect_count);
  require_valid(record.field("lowest").size() == table.columns.size() &&
                record.field("highest").size() == table.columns.size());
  return std::make_unique<LogitModel>(record);
}

}  // namespace rosebud
