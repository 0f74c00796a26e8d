#include "convert.h"
#include "learn/attribution.h"
#include "learn/learners.h"
#include "learn/scorecard/scorecard_model.h"
#include "model_cache.h"

using namespace rosebud;

namespace {

using Rcpp::Named;

Rcpp::List wrap_feature(const DerivedFeature& feature) {
  constexpr std::array kTypes{"steps", "sum", "line"};
  return Rcpp::List::create(
      Named("type") = kTypes[static_cast<std::size_t>(feature.type)],
      Named("inputs") = wrap_indices(feature.inputs),
      Named("edges") = feature.edges, Named("values") = feature.values,
      Named("if_missing") = feature.if_missing);
}

Rcpp::List wrap_tree(const Nodes& nodes) {
  Fields fields;
  Rcpp::List routes(nodes.size());
  for (const Node& node : nodes) {
    routes[&node - nodes.data()] = node.routes;
    fields["rows"].push_back(node.weight());
    fields["positives"].push_back(node.weights[1]);
    fields["score"].push_back(node.score);
    fields["branches"].push_back(static_cast<double>(node.branch_count));
    fields["first_child"].push_back(static_cast<double>(node.first_child + 1));
    fields["column"].push_back(static_cast<double>(node.column + 1));
    fields["threshold"].push_back(node.threshold);
    fields["limit"].push_back(node.upper_limit);
    fields["if_missing"].push_back(node.if_missing);
  }
  Rcpp::List tree = wrap_fields(fields);
  tree["routes"] = routes;
  return tree;
}

}  // namespace

// Scores `dataset`, or its `variants` if it has that field. `variants` has a
// `dataset` of replacement columns, and the `column_indices` that they replace.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_score_model(const Rcpp::List& model,
                                     const Rcpp::List& dataset,
                                     const Rcpp::List& control) {
  const Table table = as_table(dataset);
  Runner runner = as_runner(control);
  const std::shared_ptr<CachedModel> cached = get_cached_model(model, table);
  if (!dataset.containsElementNamed("variants"))
    return wrap_doubles(cached->model->score(table, runner));
  const Rcpp::List variant_spec = dataset["variants"];
  const Table replacements = as_table(variant_spec["dataset"]);
  std::vector<ColumnOverride> variants;
  for (const RowIndex column_index :
       as_row_indices(variant_spec["column_indices"], table.columns.size()))
    variants.push_back(
        {column_index, replacements.columns.at(variants.size())});
  return wrap_doubles(cached->model->score(table, variants, runner));
}

// Metadata entries become top-level fields. At most `max_tree_count` trees are
// returned.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_describe_model(const Rcpp::List& model,
                               const Rcpp::List& dataset,
                               double max_tree_count) {
  const Table table = as_table(dataset);
  const ModelPtr loaded_model = load_model(as_record(model), table);
  const Description description = loaded_model->describe(table);
  Rcpp::List features(description.features.size());
  std::transform(description.features.begin(), description.features.end(),
                 features.begin(), wrap_feature);
  Rcpp::List trees(static_cast<R_xlen_t>(
      std::min(max_tree_count, static_cast<double>(description.tree_count))));
  for (R_xlen_t t = 0; t < trees.size(); ++t)
    trees[t] = wrap_tree(description.get_tree(t));
  Rcpp::List wrapped = wrap_fields(description.metadata);
  wrapped["features"] = features;
  wrapped["intercept"] = description.intercept;
  wrapped["terms"] = wrap_indices(description.terms);
  wrapped["trees"] = trees;
  wrapped["link"] =
      description.link == Description::Link::kLogit ? "logit" : "soften";
  wrapped["members"] = description.members;
  return wrapped;
}

// Returns `parts`, a matrix of attributions by row and player, and the `base`
// value to which they add. `baseline` has the fields of a Baseline, with the
// reference rows as unencoded `columns`. `get_references()` builds their
// dataset, and is called only when `baseline` is not cached.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_compute_attributions(const Rcpp::List& model,
                                     const Rcpp::List& dataset,
                                     const Rcpp::Function& get_references,
                                     const Rcpp::List& baseline,
                                     const Rcpp::List& control) {
  const Table table = as_table(dataset);
  const std::shared_ptr<CachedModel> cached = get_cached_model(model, table);
  if (R_compute_identical(cached->baseline, baseline, 0) == FALSE) {
    const Rcpp::List reference_dataset = get_references();
    const Table reference_table = as_table(reference_dataset);
    const RowIndices players =
        as_row_indices(baseline["players"], table.columns.size());
    Description description = cached->model->describe(table);
    const bool is_risk = description.link == Description::Link::kLogit;
    cached->attributor =
        prepare_attribution(std::move(description),
                            {reference_table,
                             {players.begin(), players.end()},
                             Rcpp::as<double>(baseline["budget"]),
                             Rcpp::as<std::vector<double>>(baseline["means"]),
                             Rcpp::as<std::vector<double>>(baseline["joint"]),
                             Rcpp::as<double>(baseline["most_trees"])});
    cached->is_risk = is_risk;
    cached->baseline = baseline;
    trim_model_cache();
  }
  Runner runner = as_runner(control);
  Rcpp::NumericVector attributions = allocate(REALSXP, table.cell_count());
  // Copy the attributor: the runner calls R, which could replace the cached
  // one.
  const double base_value =
      Attributor(cached->attributor)(table, attributions.begin(), runner);
  attributions.attr("dim") =
      Rcpp::IntegerVector::create(table.row_count, table.columns.size());
  return Rcpp::List::create(Named("parts") = attributions,
                            Named("base") = base_value,
                            Named("is_risk") = cached->is_risk);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_shift_scorecard(const Rcpp::List& model, double points) {
  return wrap_record(shift_scorecard(as_record(model), points));
}
