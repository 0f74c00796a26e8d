#include "learn/scorecard/scorecard_model.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"

namespace rosebud {
namespace {

class ScorecardModel : public Model {
 public:
  explicit ScorecardModel(PointsTable scorecard)
      : scorecard_(std::move(scorecard)) {}

  [[nodiscard]] Record save() const override {
    const PointScale& scale = scorecard_.scale;
    Fields fields{
        {"scale", {scale.points, scale.odds, scale.points_to_double_odds}},
        {"base", {scorecard_.base_points}},
        {"columns", {}},
        {"bins", {}},
        {"edges", {}},
        {"by_code", {}},
        {"points", {}}};
    const auto append_field = [&](const char* name, const auto& values) {
      fields[name].insert(fields[name].end(), values.begin(), values.end());
    };
    for (const auto& [binning, points] : scorecard_.variables) {
      fields["columns"].push_back(static_cast<double>(binning.column));
      fields["bins"].push_back(static_cast<double>(binning.bin_count));
      append_field("edges", binning.edges);
      append_field("by_code", binning.by_code);
      append_field("points", points);
    }
    return {"scorecard", std::move(fields)};
  }

  [[nodiscard]] Description describe(const Table& table) const override {
    Description out{table.columns.size()};
    out.intercept = scorecard_.scale.log_odds(scorecard_.base_points);
    for (const auto& [binning, points] : scorecard_.variables) {
      const auto compute_effect = [&, &bin_points = points](std::size_t bin) {
        return bin_points[bin] * scorecard_.scale.log_odds_per_point();
      };
      std::vector<double> effects;
      if (binning.is_ordered()) {
        for (std::size_t bin = 0; bin < binning.bin_count; ++bin)
          effects.push_back(compute_effect(bin));
        out.terms.push_back(out.add_steps(binning.column, binning.edges,
                                          effects,
                                          compute_effect(binning.bin_count)));
      } else {
        for (const std::size_t bin : binning.by_code)
          effects.push_back(compute_effect(bin));
        effects.push_back(compute_effect(binning.bin_count));
        out.terms.push_back(out.add_lookup(binning.column, effects));
      }
    }
    return out;
  }

 private:
  void score_rows(const Table& table, Range rows, double* out) const override {
    scorecard_.add_points(table, rows, out);
    for (std::size_t row = rows.begin; row < rows.end; ++row)
      out[row] = soft_clip(scorecard_.scale.log_odds(out[row]));
  }

  PointsTable scorecard_;
};

}  // namespace

void PointsTable::add_points(const Table& table, Range rows,
                             double* out) const {
  std::fill(out + rows.begin, out + rows.end, base_points);
  for (const auto& [binning, points] : variables) {
    for (std::size_t row = rows.begin; row < rows.end; ++row)
      out[row] += points[binning.bin(table, row)];
  }
}

ModelPtr make_scorecard_model(PointsTable scorecard) {
  return std::make_unique<ScorecardModel>(std::move(scorecard));
}

Record shift_scorecard(Record record, double points) {
  record.fields["base"] = {record.field("base", 1).front() + points};
  return record;
}

ModelPtr load_scorecard(const Record& record, const Table& table) {
  constexpr std::size_t kBinCountLimit = 1000;
  FieldReader scale(record, "scale"), base(record, "base"),
      columns(record, "columns"), bins(record, "bins"), edges(record, "edges"),
      by_code(record, "by_code"), points(record, "points");
  PointsTable scorecard{
      {scale.read_bounded(), scale.read_bounded(), scale.read_bounded()},
      base.read_bounded()};
  require_valid(scorecard.scale.odds > 0 &&
                scorecard.scale.points_to_double_odds >= 1);
  while (!columns.at_end()) {
    Binning binning{columns.read_index(table.columns.size()),
                    bins.read_index(kBinCountLimit)};
    require_valid(binning.bin_count > 0);
    const Field field = table.columns[binning.column].field;
    if (field.kind == ColumnKind::kNominal) {
      while (binning.by_code.size() <= field.level_count)
        binning.by_code.push_back(by_code.read_index(binning.bin_count));
    } else {
      for (double previous_edge = -kInfinity;
           binning.edges.size() + 1 < binning.bin_count;) {
        binning.edges.push_back(edges.read_value());
        require_valid(std::exchange(previous_edge, binning.edges.back()) <
                      binning.edges.back());
      }
    }
    scorecard.variables.push_back(
        {binning, points.read_bounded(binning.bin_count + 1)});
  }
  require_valid(scale.at_end() && base.at_end() && bins.at_end() &&
                edges.at_end() && by_code.at_end() && points.at_end());
  return make_scorecard_model(std::move(scorecard));
}

}  // namespace rosebud
