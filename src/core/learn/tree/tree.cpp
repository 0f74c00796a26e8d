#include "learn/tree/tree.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "base/partition.h"

namespace rosebud {
namespace {

// Returns the reachable nodes in breadth-first order. The branch counts then
// determine the structure, so a saved tree holds no index that could form a
// cycle.
Nodes order_breadth_first(Nodes nodes) {
  Nodes ordered;
  ordered.push_back(std::move(nodes[0]));
  for (std::size_t i = 0; i < ordered.size(); ++i) {
    const std::size_t first =
        std::exchange(ordered[i].first_child, ordered.size());
    for (std::size_t b = 0; b < ordered[i].branch_count; ++b) {
      ordered.push_back(std::move(nodes[first + b]));
    }
  }
  return ordered;
}

// Run-length encoding: a long run is saved as its route, then its negated
// length.
void save_routes(const std::vector<int>& routes, std::vector<double>& out) {
  constexpr std::ptrdiff_t kMinEncodedRunLength = 8;
  for (auto run = routes.begin(); run != routes.end();) {
    const auto end = std::find_if(run, routes.end(),
                                  [&](int route) { return route != *run; });
    if (end - run < kMinEncodedRunLength) {
      out.insert(out.end(), run, end);
    } else {
      out.push_back(*run);
      out.push_back(static_cast<double>(run - end));
    }
    run = end;
  }
}

class TreeModel : public Model {
 public:
  explicit TreeModel(Nodes nodes)
      : nodes_(order_breadth_first(std::move(nodes))) {
    for (const Node& node : nodes_)
      log_odds_.push_back(to_log_odds(node.score));
  }

  [[nodiscard]] Record save() const override {
    Record record{"tree", {{"routes", {}}}};
    auto& fields = record.fields;
    for (const Node& node : nodes_) {
      const bool is_split = node.branch_count > 0;
      fields["negatives"].push_back(node.weights[0]);
      fields["positives"].push_back(node.weights[1]);
      fields["score"].push_back(node.score);
      fields["branches"].push_back(static_cast<double>(node.branch_count));
      fields["column"].push_back(is_split ? static_cast<double>(node.column)
                                          : 0);
      fields["threshold"].push_back(is_split ? node.threshold : 0);
      fields["if_missing"].push_back(is_split ? node.if_missing : 0);
      if (is_split) save_routes(node.routes, fields["routes"]);
    }
    return record;
  }

  [[nodiscard]] Description describe(const Table& table) const override {
    Description description{table.columns.size(), Description::Link::kLogit};
    description.tree_count = 1;
    description.get_tree = [this](std::size_t /*index*/) { return nodes_; };
    return description;
  }

 private:
  static constexpr std::size_t kMaxUnpartitionedRows = 8;

  struct Path {
    const Node* node;
    double weight;
  };

  // Partitioning a node's rows together avoids a branch misprediction per row
  // at every numeric split.
  void score_rows(const Table& table, Range rows, double* out) const override {
    RowIndices order = make_row_sequence(rows.size());
    for (RowIndex& row : order) row += static_cast<RowIndex>(rows.begin);
    RowIndices scratch;
    std::vector<Path> pending_paths;
    std::vector<std::pair<const Node*, Range>> pending{
        {nodes_.data(), {0, order.size()}}};
    while (!pending.empty()) {
      const auto [node, range] = pending.back();
      pending.pop_back();
      if (range.size() > kMaxUnpartitionedRows && node->branch_count == 2 &&
          node->routes.empty() && node->if_missing >= 0) {
        const auto goes_right =
            [test = node, column = table.columns[node->column]](RowIndex row) {
              return test->branch(column[row]);
            };
        const std::size_t middle =
            partition_items(order, range, goes_right, scratch);
        pending.push_back({&nodes_[node->first_child], {range.begin, middle}});
        pending.push_back(
            {&nodes_[node->first_child + 1], {middle, range.end}});
        continue;
      }
      for (std::size_t i = range.begin; i < range.end; ++i) {
        const RowIndex row = order[i];
        const Node* const end = descend_tree(node, table, row);
        out[row] = end->branch_count == 0
                       ? log_odds_[end - nodes_.data()]
                       : to_log_odds(compute_weighted_risk(end, table, row,
                                                           pending_paths));
      }
    }
  }

  // Returns the leaf for `row`, or the first node at which it follows all
  // branches.
  const Node* descend_tree(const Node* node, const Table& table,
                           std::size_t row) const {
    while (node->branch_count > 0) {
      const int branch = node->branch(table, row);
      if (branch == Node::kAllBranches) break;
      node = &nodes_[node->first_child + branch];
    }
    return node;
  }

  double compute_weighted_risk(const Node* start, const Table& table,
                               std::size_t row,
                               std::vector<Path>& pending) const {
    double risk = 0;
    for (pending.push_back({start, 1}); !pending.empty();) {
      const Path path = pending.back();
      pending.pop_back();
      const Node* const node = descend_tree(path.node, table, row);
      if (node->branch_count == 0) risk += path.weight * node->score;
      for (std::size_t b = 0; b < node->branch_count; ++b) {
        const Node& child = nodes_[node->first_child + b];
        pending.push_back(
            {&child, path.weight * child.weight() / node->weight()});
      }
    }
    return std::min(risk, 1.0);
  }

  Nodes nodes_;
  std::vector<double> log_odds_;  // by node
};

// Requires `value` to be an integer in [min_value, bound).
int to_checked_index(double value, int min_value, std::size_t bound) {
  require_valid(value >= min_value && value < static_cast<double>(bound) &&
                value == std::floor(value));
  return static_cast<int>(value);
}

void load_routes(FieldReader& reader, std::size_t route_count, Node& node) {
  std::vector<int>& routes = node.routes;
  while (routes.size() < route_count) {
    const int route = to_checked_index(
        reader.read_value(), -static_cast<int>(route_count), node.branch_count);
    if (route >= Node::kAllBranches) {
      routes.push_back(route);
    } else {
      require_valid(!routes.empty());
      routes.resize(routes.size() - 1 + -route, int{routes.back()});
    }
  }
  require_valid(routes.size() == route_count);
}

}  // namespace

ModelPtr make_tree_model(Nodes nodes) {
  return std::make_unique<TreeModel>(std::move(nodes));
}

ModelPtr load_tree(const Record& record, const Table& table) {
  const std::size_t node_count = record.field("score").size();
  FieldReader routes(record, "routes");
  Nodes nodes(node_count);
  std::size_t next_child = 1;
  for (std::size_t i = 0; i < node_count; ++i) {
    const auto read_field = [&](const char* name) {
      return record.field(name, node_count)[i];
    };
    Node& node = nodes[i];
    node.weights = {read_field("negatives"), read_field("positives")};
    node.score = read_field("score");
    node.branch_count = to_checked_index(read_field("branches"), 0, node_count);
    require_valid(i < next_child && node.score >= 0 && node.score <= 1 &&
                  node.error_weight() >= 0 && std::isfinite(node.weight()));
    if (node.branch_count == 0) continue;

    require_valid(node.branch_count > 1 && node.weight() > 0);
    node.first_child =
        std::exchange(next_child, next_child + node.branch_count);
    node.column =
        to_checked_index(read_field("column"), 0, table.columns.size());
    node.threshold = read_field("threshold");
    node.if_missing = to_checked_index(read_field("if_missing"),
                                       Node::kAllBranches, node.branch_count);
    const Field field = table.columns[node.column].field;
    if (field.kind == ColumnKind::kNominal)
      load_routes(routes, field.level_count + 2, node);
  }
  require_valid(next_child == node_count && routes.at_end());
  return make_tree_model(std::move(nodes));
}

}  // namespace rosebud
