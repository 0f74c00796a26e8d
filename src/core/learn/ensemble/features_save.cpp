// Serializes features to and from the fields of a saved model.
#include <cmath>

#include "base/errors.h"
#include "learn/ensemble/features.h"

namespace rosebud {
namespace {

using Type = Feature::Type;

constexpr std::size_t kTypeCount = static_cast<std::size_t>(Type::kSum) + 1;
constexpr std::size_t kSourceCountLimit = 8;
constexpr double kMaxAbsTableValue = 1e6;

// Types after kContrast store their lengths, keys and tables in the field
// "lists". A model without such features has no such field.
bool uses_lists_field(Type type) { return type > Type::kContrast; }

class FeatureLoader {
 public:
  FeatureLoader(const Record& record, const Table& table)
      : table_(table),
        types_(record, "types"),
        bins_(record, "bins"),
        sources_(record, "sources"),
        contrasts_(record, "contrasts"),
        edges_(record, "edges"),
        scores_(record, "scores"),
        categories_(record, "categories") {
    if (record.fields.count("lists") > 0) lists_.emplace(record, "lists");
  }

  Features load() {
    while (!types_.at_end()) features_.push_back(read_feature());
    require_valid(features_.size() >= table_.columns.size() && bins_.at_end() &&
                  sources_.at_end() && contrasts_.at_end() && edges_.at_end() &&
                  scores_.at_end() && categories_.at_end() &&
                  (!lists_ || lists_->at_end()));
    return std::move(features_);
  }

 private:
  Feature read_feature() {
    Feature feature{static_cast<Type>(types_.read_index(kTypeCount)),
                    {},
                    bins_.read_index(kMaxBins + 1)};
    feature.weights = {contrasts_.read_bounded(), contrasts_.read_bounded()};
    read_sources(feature);
    if (feature.type == Type::kNumber || feature.type == Type::kSum) {
      require_valid(feature.bin_count >= 2);
      feature.edges = read_ascending(edges_, feature.bin_count - 2);
    } else {
      require_valid(feature.type == Type::kLevel ||
                    feature.bin_count == kMaxBins);
    }
    if (feature.type == Type::kNumber)
      feature.scores = scores_.read_bounded(feature.bin_count);
    if (feature.type == Type::kSum) read_tables(feature);
    if (feature.type == Type::kLevel || feature.type == Type::kRate)
      read_bins(feature,
                table_.columns[feature.sources[0]].field.level_count + 2);
    if (feature.is_joint()) {
      require_valid(compute_key_strides(table_, feature.sources).back() <=
                    kMaxJointKey);
      feature.keys = read_ascending(*lists_, lists_->read_index(kMaxRows));
      read_bins(feature, feature.keys.size() + 1);
    }
    return feature;
  }

  void read_sources(Feature& feature) {
    const Type type = feature.type;
    require_valid(!uses_lists_field(type) || lists_.has_value());
    const std::size_t count =
        uses_lists_field(type) ? lists_->read_index(kSourceCountLimit) : 2;
    require_valid(count > 0);
    for (std::size_t s = 0; s < count; ++s) {
      const std::size_t j = feature.sources.emplace_back(
          sources_.read_index(table_.columns.size()));
      const bool is_categorical =
          table_.columns[j].field.kind == ColumnKind::kNominal;
      require_valid(type == Type::kSum
                        ? !is_categorical || (s > 0 && s + 1 == count)
                        : is_categorical == (type != Type::kNumber &&
                                             type != Type::kContrast));
    }
    const std::size_t index = features_.size();
    require_valid(type == Type::kNumber || type == Type::kLevel
                      ? feature.sources == std::vector{index, index}
                      : index >= table_.columns.size());
  }

  static std::vector<double> read_ascending(FieldReader& reader,
                                            std::size_t count) {
    std::vector<double> values;
    while (values.size() < count) {
      const double value = reader.read_value();
      require_valid(value > (values.empty() ? -kInfinity : values.back()));
      values.push_back(value);
    }
    return values;
  }

  void read_bins(Feature& feature, std::size_t count) {
    while (feature.by_category.size() < count)
      feature.by_category.push_back(categories_.read_index(feature.bin_count));
  }

  void read_tables(Feature& sum) {
    for (const std::size_t j : sum.sources) {
      const Feature& source = features_[j];
      std::vector<double>& values = sum.tables.emplace_back(
          source.type == Type::kNumber ? source.bin_count
                                       : source.by_category.size());
      for (double& value : values) {
        value = lists_->read_value();
        require_valid(!(std::abs(value) > kMaxAbsTableValue));
      }
    }
  }

  const Table& table_;
  FieldReader types_, bins_, sources_, contrasts_, edges_, scores_, categories_;
  std::optional<FieldReader> lists_;
  Features features_;
};

}  // namespace

void save_features(const Features& features, Fields& fields) {
  const auto append_field = [&](const char* name, const auto& values) {
    fields[name].insert(fields[name].end(), values.begin(), values.end());
  };
  for (const Feature& feature : features) {
    fields["types"].push_back(static_cast<int>(feature.type));
    fields["bins"].push_back(static_cast<double>(feature.bin_count));
    append_field("sources", feature.sources);
    append_field("contrasts", feature.weights);
    append_field("edges", feature.edges);
    append_field("scores", feature.scores);
    append_field("categories", feature.by_category);
    if (!uses_lists_field(feature.type)) continue;
    append_field("lists", std::array{feature.sources.size()});
    if (feature.is_joint())
      append_field("lists", std::array{feature.keys.size()});
    append_field("lists", feature.keys);
    for (const std::vector<double>& values : feature.tables)
      append_field("lists", values);
  }
}

Features load_features(const Record& record, const Table& table) {
  return FeatureLoader(record, table).load();
}

}  // namespace rosebud
