#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "learn/tree/c45_split.h"

namespace rosebud::c45 {
namespace {

// The destination of each of a node's cases: one index in one child or, if its
// value is missing, an index in every nonempty child.
struct CaseAssignment {
  std::vector<int> branch;  // by case
  // By case: its index in its child, or among the cases with a missing value.
  std::vector<RowIndex> child_index;
  std::vector<RowIndex> observed_count;  // by branch; missing cases follow
  std::vector<std::size_t> nonempty_branches;
};

// Each category gets a branch, unless more than kMaxEmptyBranches would be
// empty. The empty ones are then routed as missing values, so that the tree's
// size is bounded by its row count.
void route_categories(const Column& column, const Cases& cases, Node& node) {
  constexpr std::size_t kMaxEmptyBranches = 100;
  const std::size_t level_count = column.field.level_count;
  std::vector<bool> is_present(level_count + 2);
  for (const Case& item : cases) is_present[column.category(item.row)] = true;
  const auto empty_count = static_cast<std::size_t>(
      std::count(is_present.begin() + 1, is_present.end() - 1, false));
  node.routes.assign(level_count + 2, Node::kAllBranches);
  for (std::size_t code = 1; code <= level_count; ++code) {
    if (is_present[code] || empty_count <= kMaxEmptyBranches)
      node.routes[code] = static_cast<int>(node.branch_count++);
  }
}

class TreeGrower {
 public:
  TreeGrower(const Table& table, double min_cases, Runner& runner)
      : table_(table),
        min_cases_(min_cases),
        runner_(runner),
        sorted_rows_(table.columns.size()) {}

  UnprunedTree grow() && {
    std::vector<NodeCases> pending;
    pending.push_back(make_root_cases());
    add_node(pending.back(), false);
    while (!pending.empty()) {
      runner_.checkpoint();
      NodeCases node_cases = std::move(pending.back());
      pending.pop_back();
      const std::optional<SplitTest> test = choose_split_test(
          table_, node_cases, tree_.nodes[node_cases.node].weights, min_cases_,
          runner_);
      if (!test) {
        tree_.cases[node_cases.node] = std::move(node_cases.cases);
        continue;
      }
      write_test(*test, node_cases);
      const bool is_nominal = !tree_.nodes[node_cases.node].routes.empty();
      for (NodeCases& child : partition_cases(node_cases)) {
        add_node(child, is_nominal);
        pending.push_back(std::move(child));
      }
    }
    return std::move(tree_);
  }

 private:
  NodeCases make_root_cases() {
    NodeCases root{0, Cases(table_.row_count),
                   std::vector<Buffer<RankedRow>>(table_.columns.size())};
    // The stopping and pruning rules use sample sizes, so weights are
    // normalized to a mean of 1.
    const std::vector<double> totals = table_.class_weights();
    const double mean_weight =
        (totals[0] + totals[1]) / static_cast<double>(table_.row_count);
    for (RowIndex row = 0; row < table_.row_count; ++row)
      root.cases[row] = {row, table_.weight(row) / mean_weight};
    runner_.for_each_with<ColumnSorter>(
        table_.columns.size(), 8 * table_.cell_count(),
        [&](std::size_t j, ColumnSorter& sorter) {
          if (table_.columns[j].field.kind == ColumnKind::kNominal) return;
          Buffer<RankedRow>& order = root.orders[j];
          order.resize(table_.row_count);
          order.resize(
              sorter.sort(table_.columns[j], table_.row_count, order.data()));
          sorted_rows_[j].resize(order.size());
          std::transform(order.begin(), order.end(), sorted_rows_[j].begin(),
                         [](RankedRow entry) { return entry.row; });
        });
    return root;
  }

  void add_node(NodeCases& node_cases, bool is_category) {
    node_cases.node = tree_.nodes.size();
    Node& node = tree_.nodes.emplace_back();
    for (const auto [row, weight] : node_cases.cases)
      node.weights[table_.labels[row]] += weight;
    tree_.cases.emplace_back();
    const bool uses_row_order = is_category && !node_cases.cases.empty();
    tree_.precedence.push_back(uses_row_order ? node_cases.cases[0].row
                                              : node_cases.node);
  }

  void write_test(const SplitTest& test, const NodeCases& node_cases) {
    const Column& column = table_.columns[test.column];
    Node& node = tree_.nodes[node_cases.node];
    node.column = test.column;
    node.first_child = tree_.nodes.size();
    if (column.field.kind == ColumnKind::kNominal) {
      route_categories(column, node_cases.cases, node);
      return;
    }
    // The test is `value <= t`, where t is the largest training value that does
    // not exceed the midpoint between the two sides.
    const RowIndices& sorted = sorted_rows_[test.column];
    const auto low = sorted.begin() +
                     node_cases.orders[test.column][test.left_count - 1].rank;
    const auto high =
        sorted.begin() + node_cases.orders[test.column][test.left_count].rank;
    const double midpoint = column[*low] / 2 + column[*high] / 2;
    const auto end_left = std::partition_point(
        low + 1, high, [&](RowIndex row) { return column[row] <= midpoint; });
    node.branch_count = 2;
    node.threshold = std::nextafter(column[*std::prev(end_left)], kInfinity);
  }

  [[nodiscard]] std::vector<NodeCases> partition_cases(
      const NodeCases& node_cases) const {
    std::vector<NodeCases> children(tree_.nodes[node_cases.node].branch_count);
    const CaseAssignment assignment = assign_cases(node_cases, children);
    for (const std::size_t b : assignment.nonempty_branches)
      children[b].orders.resize(node_cases.orders.size());
    runner_.for_each(
        node_cases.orders.size(),
        node_cases.orders.size() * node_cases.cases.size(), [&](std::size_t j) {
          if (node_cases.orders[j].empty()) return;
          // Raw cursors avoid a capacity check for each entry.
          std::vector<RankedRow*> cursors(children.size());
          for (const std::size_t b : assignment.nonempty_branches) {
            children[b].orders[j].resize(children[b].cases.size());
            cursors[b] = children[b].orders[j].data();
          }
          for (const auto [case_index, rank] : node_cases.orders[j]) {
            const int branch = assignment.branch[case_index];
            const RowIndex child_index = assignment.child_index[case_index];
            if (branch != Node::kAllBranches) {
              *cursors[branch]++ = {child_index, rank};
              continue;
            }
            for (const std::size_t b : assignment.nonempty_branches)
              *cursors[b]++ = {assignment.observed_count[b] + child_index,
                               rank};
          }
          for (const std::size_t b : assignment.nonempty_branches) {
            Buffer<RankedRow>& order = children[b].orders[j];
            order.resize(cursors[b] - order.data());
          }
        });
    return children;
  }

  CaseAssignment assign_cases(const NodeCases& node_cases,
                              std::vector<NodeCases>& children) const {
    const Node& node = tree_.nodes[node_cases.node];
    CaseAssignment assignment;
    Cases missing_cases;
    std::vector<double> weights(children.size());
    for (const Case& item : node_cases.cases) {
      const int branch = node.branch(table_, item.row);
      Cases& destination =
          branch == Node::kAllBranches ? missing_cases : children[branch].cases;
      if (branch != Node::kAllBranches) weights[branch] += item.weight;
      assignment.branch.push_back(branch);
      assignment.child_index.push_back(
          static_cast<RowIndex>(destination.size()));
      destination.push_back(item);
    }
    const double observed_weight =
        std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t b = 0; b < children.size(); ++b) {
      Cases& cases = children[b].cases;
      assignment.observed_count.push_back(static_cast<RowIndex>(cases.size()));
      if (cases.empty()) continue;
      assignment.nonempty_branches.push_back(b);
      for (const auto [row, weight] : missing_cases)
        cases.push_back({row, weight * weights[b] / observed_weight});
    }
    return assignment;
  }

  const Table& table_;
  double min_cases_;
  Runner& runner_;
  std::vector<RowIndices> sorted_rows_;  // by column, over the whole table
  UnprunedTree tree_;
};

}  // namespace

UnprunedTree grow_tree(const Table& table, double min_cases, Runner& runner) {
  return TreeGrower(table, min_cases, runner).grow();
}

}  // namespace rosebud::c45
