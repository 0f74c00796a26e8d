#include "learn/ensemble/ensemble_model.h"

#include <numeric>
#include <optional>

#include "base/errors.h"

namespace rosebud {
namespace {

// Format strings for the description, by member type.
constexpr std::array kMemberFormats{"ridge, with a penalty of %s",
                                    "forest of %s trees",
                                    "boosting, for %s rounds"};

// A split is saved as one integer: the feature index, then one byte each for
// `leaf`, `first_bin` and `bin_count`.
double pack_split(BinSplit split) {
  return ((split.feature * 256.0 + split.leaf) * 256 + split.first_bin) * 256 +
         split.bin_count;
}

BinSplit unpack_split(std::uint64_t packed) {
  return {static_cast<std::uint32_t>(packed >> 24),
          static_cast<Leaf>(packed >> 16), static_cast<Bin>(packed >> 8),
          static_cast<Bin>(packed)};
}

struct ModelState {
  Features features;
  LogOdds log_odds;
  // The member types ("members"), and the description's metadata.
  Fields summary{};
};

// The description value that a feature's splits compare. If the bins only
// discretize another value at `edges`, it is that value, which saves consumers
// the bin search. Otherwise it is the bin index.
struct SplitInput {
  SplitInput(const Description& description, std::size_t bin)
      : value_index(bin) {
    const DerivedFeature& derived =
        description.features[bin - description.column_count];
    std::vector<double> consecutive_bins(derived.values.size());
    std::iota(consecutive_bins.begin(), consecutive_bins.end(), 1);
    if (derived.values != consecutive_bins || derived.if_missing != 0) return;
    value_index = derived.inputs[0];
    edges = derived.edges;
  }

  // Returns the minimum value in `bin` or a later bin, or NaN if there is none,
  // since no value compares at or above NaN.
  [[nodiscard]] double get_lower_edge(std::size_t bin) const {
    if (!edges) return static_cast<double>(bin);
    if (bin < 2) return -kInfinity;
    return bin - 2 < edges->size() ? (*edges)[bin - 2] : kMissing;
  }

  std::size_t value_index;
  std::optional<std::vector<double>> edges;
};

Nodes expand_to_nodes(const FlatTree& tree,
                      const std::vector<SplitInput>& split_inputs) {
  Nodes nodes(2 * tree.values.size() - 1);
  std::vector<std::size_t> node_indices(tree.values.size());  // by leaf
  for (std::size_t k = 0; k < tree.splits.size(); ++k) {
    const BinSplit split = tree.splits[k];
    Node& node = nodes[node_indices[split.leaf]];
    node.branch_count = 2;
    node.first_child = 2 * k + 1;
    const SplitInput& input = split_inputs[split.feature];
    node.column = input.value_index;
    // If the split's bin range wraps around, the node tests its complement.
    const std::size_t end = split.first_bin + split.bin_count;
    const bool wraps = end > kMaxBins;
    const std::size_t first = wraps ? end - kMaxBins : split.first_bin;
    node.threshold = input.get_lower_edge(first);
    node.upper_limit = input.get_lower_edge(wraps ? split.first_bin : end);
    node.if_missing = first == 0 && split.bin_count > 0 ? 1 : 0;
    node_indices[split.leaf] = node.first_child + (wraps ? 1 : 0);
    node_indices[k + 1] = node.first_child + (wraps ? 0 : 1);
  }
  for (std::size_t leaf = 0; leaf < node_indices.size(); ++leaf)
    nodes[node_indices[leaf]].score = tree.values[leaf];
  return nodes;
}

// Calls visit(feature index, coefficients, effects by bin) for each feature
// that has linear terms.
template <typename Visitor>
void for_each_linear_effect(const ModelState& state, Visitor visit) {
  const std::vector<double>& terms = state.log_odds.terms;
  for (std::size_t f = 0, term_offset = 0; term_offset < terms.size(); ++f) {
    if (term_count(state.features[f]) == 0) continue;
    BinValues effects{};
    expand_terms(state.features[f], &terms[term_offset], effects);
    visit(f, &terms[term_offset], effects);
    term_offset += term_count(state.features[f]);
  }
}

// A numeric column's coefficient is a slope on its normal score. A category's
// coefficient is its total effect over all features of that column.
void add_coefficients(const ModelState& state, Description& out) {
  std::vector<std::vector<double>> by_column(out.column_count);
  for_each_linear_effect(
      state, [&](std::size_t f, const double* terms, const BinValues& effects) {
        const Feature& feature = state.features[f];
        std::vector<double>& coefficients = by_column[feature.sources[0]];
        if (feature.type == Feature::Type::kNumber)
          coefficients.assign(terms, terms + 2);
        coefficients.resize(
            std::max(coefficients.size(), feature.by_category.size()));
        for (std::size_t c = 0; c < feature.by_category.size(); ++c)
          coefficients[c] += effects[feature.by_category[c]];
      });
  out.add_coefficient(kMissing, kMissing, out.intercept);
  for (std::size_t j = 0; j < out.column_count; ++j) {
    const bool is_numeric = state.features[j].type == Feature::Type::kNumber;
    const std::vector<double>& coefficients = by_column[j];
    const auto column = static_cast<double>(j + 1);
    for (std::size_t c = is_numeric ? 0 : 1; c + 1 < coefficients.size(); ++c)
      out.add_coefficient(column, static_cast<double>(c), coefficients[c]);
    if (coefficients.back() != 0)
      out.add_coefficient(column, kMissing, coefficients.back());
  }
}

Description describe_state(const ModelState& state, const Table& table) {
  Description out{table.columns.size()};
  out.intercept = state.log_odds.intercept;
  std::vector<std::size_t> bins(state.features.size());
  std::vector<SplitInput> split_inputs;
  for (std::size_t f = 0; f < bins.size(); ++f) {
    bins[f] = describe_feature(state.features, f, out);
    split_inputs.emplace_back(out, bins[f]);
  }
  for_each_linear_effect(state, [&](std::size_t f, const double*,
                                    const BinValues& effects) {
    std::vector<double> by_bin(effects.begin(), effects.end());
    by_bin.resize(state.features[f].bin_count + 1);  // for a missing bin index
    out.terms.push_back(out.add_lookup(bins[f], std::move(by_bin)));
  });
  out.tree_count = state.log_odds.trees.size();
  out.get_tree = [&state,
                  split_inputs = std::move(split_inputs)](std::size_t t) {
    return expand_to_nodes(state.log_odds.trees[t], split_inputs);
  };
  out.metadata = state.summary;
  out.metadata.erase("members");
  for (const double member_type : state.summary.at("members"))
    out.members.emplace_back(
        kMemberFormats[static_cast<std::size_t>(member_type)]);
  if (out.tree_count == 0 && !out.terms.empty()) add_coefficients(state, out);
  return out;
}

class EnsembleModel : public Model {
 public:
  explicit EnsembleModel(ModelState state) : state_(std::move(state)) {}

  [[nodiscard]] Record save() const override {
    Record record{"ensemble", state_.summary};
    record.fields["intercept"] = {state_.log_odds.intercept};
    record.fields["terms"] = state_.log_odds.terms;
    save_features(state_.features, record.fields);
    std::vector<double>& leaves = record.fields["leaves"];
    std::vector<double>& splits = record.fields["cuts"];
    std::vector<double>& values = record.fields["values"];
    for (const FlatTree& tree : state_.log_odds.trees) {
      leaves.push_back(static_cast<double>(tree.values.size()));
      for (const BinSplit split : tree.splits)
        splits.push_back(pack_split(split));
      values.insert(values.end(), tree.values.begin(), tree.values.end());
    }
    return record;
  }

  [[nodiscard]] Description describe(const Table& table) const override {
    return describe_state(state_, table);
  }

 private:
  void score_rows(const Table& table, Range rows, double* out) const override {
    score_bins(bin_rows(state_.features, table, rows), out + rows.begin);
  }

  void score_variants(Table table, const std::vector<ColumnOverride>& variants,
                      Range rows, double* out) const override {
    const Features& features = state_.features;
    Bins bins = bin_rows(features, table, rows);
    const auto set_column = [&](std::size_t j, const Column& column) {
      table.columns[j] = column;
      for (std::size_t f = 0; f < features.size(); ++f) {
        const std::vector<std::size_t>& sources = features[f].sources;
        if (std::find(sources.begin(), sources.end(), j) != sources.end())
          bin_feature(features, f, table, rows, bins, 0);
      }
    };
    for (const ColumnOverride& variant : variants) {
      const Column original = table.columns[variant.column_index];
      set_column(variant.column_index, variant.column);
      score_bins(bins, out + rows.begin);
      set_column(variant.column_index, original);
      out += table.row_count;
    }
  }

  void score_bins(const Bins& bins, double* out) const {
    state_.log_odds.evaluate(state_.features, bins, {0, bins.row_count()}, out);
    std::transform(out, out + bins.row_count(), out, soft_clip);
  }

  ModelState state_;
};

std::vector<FlatTree> load_trees(const Record& record,
                                 std::size_t feature_count) {
  FieldReader leaves(record, "leaves"), splits(record, "cuts"),
      values(record, "values");
  std::vector<FlatTree> trees;
  while (!leaves.at_end()) {
    FlatTree& tree = trees.emplace_back();
    tree.values = values.read_bounded(leaves.read_index(kMaxLeaves + 1));
    require_valid(!tree.values.empty());
    for (std::size_t k = 0; k + 1 < tree.values.size(); ++k) {
      tree.splits.push_back(
          unpack_split(splits.read_index(std::uint64_t{feature_count} << 24)));
      require_valid(tree.splits[k].leaf <= k);
    }
  }
  require_valid(splits.at_end() && values.at_end());
  return trees;
}

}  // namespace

ModelPtr make_ensemble_model(BinnedData binned, LogOdds log_odds,
                             const EnsembleSummary& summary) {
  for (FlatTree& tree : log_odds.trees)
    std::transform(tree.values.begin(), tree.values.end(), tree.values.begin(),
                   round_to_float);
  ModelState state{std::move(binned.features), std::move(log_odds)};
  for (const auto& [member_type, weight] : summary.weights) {
    state.summary["members"].push_back(static_cast<double>(member_type));
    state.summary["shares"].push_back(weight);
    state.summary["sizes"].push_back(summary.sizes.at(member_type));
  }
  return std::make_unique<EnsembleModel>(std::move(state));
}

ModelPtr load_ensemble(const Record& record, const Table& table) {
  const auto read_field = [&](const char* name, std::size_t length) {
    require_valid(record.field(name).size() == length);
    return FieldReader(record, name).read_bounded(length);
  };
  ModelState state{load_features(record, table),
                   {read_field("intercept", 1)[0]}};
  std::size_t total_term_count = 0;
  for (const Feature& feature : state.features)
    total_term_count += term_count(feature);
  state.log_odds.terms =
      read_field("terms", record.field("terms").empty() ? 0 : total_term_count);
  state.log_odds.trees = load_trees(record, state.features.size());
  std::vector<double>& members = state.summary["members"];
  for (FieldReader member_types(record, "members"); !member_types.at_end();)
    members.push_back(
        static_cast<double>(member_types.read_index(kMemberFormats.size())));
  state.summary["shares"] = read_field("shares", members.size());
  state.summary["sizes"] = read_field("sizes", members.size());
  return std::make_unique<EnsembleModel>(std::move(state));
}

}  // namespace rosebud
