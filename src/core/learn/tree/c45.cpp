// Quinlan's C4.5, release 8, with m-estimates at the leaves.
#include "learn/tree/c45.h"

#include <utility>

#include "learn/learner.h"

namespace rosebud {
namespace {

void estimate_scores(Nodes& nodes, double prior_positives) {
  const double base_rate = nodes[0].weights[1] / nodes[0].weight();
  const double m = prior_positives / base_rate;
  // (positives + base_rate * m) / (n + m), in a form that is exactly
  // `base_rate` at the root.
  const auto estimate = [&](const Node& node) {
    return base_rate + (node.weights[1] / node.weight() - base_rate) *
                           (node.weight() / (node.weight() + m));
  };
  nodes[0].score = base_rate;
  for (const Node& node : nodes) {
    for (std::size_t b = 0; b < node.branch_count; ++b) {
      Node& child = nodes[node.first_child + b];
      child.score = child.weight() > 0 ? estimate(child) : node.score;
    }
  }
}

class C45 : public Learner {
 public:
  explicit C45(const Settings& settings)
      : min_cases_(settings.get_number("min_cases")),
        prunes_(settings.get_flag("prune")),
        confidence_(settings.get_number("confidence")),
        prior_positives_(settings.get_number("prior_positives")) {}

  FitResult fit(const TrainingInput& training, Runner& runner) const override {
    c45::UnprunedTree tree = c45::grow_tree(training.table, min_cases_, runner);
    c45::collapse_subtrees(tree);
    if (prunes_) c45::prune_tree(tree, training.table, confidence_, runner);
    // The prior is in units of the mean weight of a positive row.
    const auto positive_count =
        static_cast<double>(training.table.class_counts()[1]);
    estimate_scores(tree.nodes, prior_positives_ * (tree.nodes[0].weights[1] /
                                                    positive_count));
    return {make_tree_model(std::move(tree.nodes))};
  }

 private:
  double min_cases_;
  bool prunes_;
  double confidence_;
  double prior_positives_;  // base_rate * m in the m-estimate
};

}  // namespace

LearnerPtr make_c45(const Settings& settings) {
  return std::make_unique<C45>(settings);
}

}  // namespace rosebud
