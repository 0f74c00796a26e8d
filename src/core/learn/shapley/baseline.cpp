#include "learn/shapley/baseline.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/cholesky.h"

namespace rosebud {
namespace {

constexpr std::size_t kBlockRows = 256;

// Indexed by value, then by row within a block.
using BlockValues = Buffer<std::array<double, kBlockRows>>;

// Calls visit(block index, row range, values) in parallel. Computes only
// `value_indices` and their inputs, in column-major order, which is several
// times faster than row-major order.
template <typename Visitor>
void for_each_block(const Description& model, const Table& table,
                    const std::vector<std::size_t>& value_indices,
                    Runner& runner, Visitor visit) {
  std::vector<bool> is_needed(model.value_count());
  for (const std::size_t value : value_indices) is_needed[value] = true;
  for (std::size_t v = model.value_count(); v-- > model.column_count;) {
    for (const std::size_t input :
         model.features[v - model.column_count].inputs)
      is_needed[input] = is_needed[input] || is_needed[v];
  }
  const Blocks blocks(table.row_count, kBlockRows);
  runner.for_each_with<BlockValues>(
      blocks.count(), table.row_count * value_indices.size(),
      [&](std::size_t b, BlockValues& values) {
        const Range rows = blocks[b];
        values.resize(model.value_count());
        for (std::size_t v = 0; v < model.value_count(); ++v) {
          if (!is_needed[v]) continue;
          if (v < model.column_count) {
            table.columns[v].read(rows.begin, rows.size(), values[v].data());
            continue;
          }
          const DerivedFeature& feature =
              model.features[v - model.column_count];
          for (std::size_t i = 0; i < rows.size(); ++i)
            values[v][i] =
                feature.compute([&](auto input) { return values[input][i]; });
        }
        visit(b, rows, values);
      });
}

}  // namespace

Players compute_players(const Description& model,
                        const std::vector<std::size_t>& column_players) {
  Players players;
  for (const std::size_t player : column_players)
    players.push_back(std::vector{player});
  for (const DerivedFeature& feature : model.features) {
    std::vector<std::size_t> dependencies;
    for (const std::size_t input : feature.inputs)
      dependencies.insert(dependencies.end(), players[input].begin(),
                          players[input].end());
    std::sort(dependencies.begin(), dependencies.end());
    dependencies.erase(std::unique(dependencies.begin(), dependencies.end()),
                       dependencies.end());
    players.push_back(std::move(dependencies));
  }
  return players;
}

std::vector<std::size_t> find_multicolumn_features(const Description& model) {
  std::vector<std::size_t> columns(model.column_count), value_indices;
  std::iota(columns.begin(), columns.end(), 0);
  const Players sources = compute_players(model, columns);
  const auto is_joint = [](const auto& dependencies) {
    return dependencies.size() > 1;
  };
  if (std::none_of(sources.begin(), sources.end(), is_joint))
    return value_indices;

  std::vector<bool> is_read(model.value_count());
  for (const std::size_t term : model.terms) {
    if (term >= model.column_count)
      is_read[model.features[term - model.column_count].inputs[0]] = true;
  }
  for (std::size_t t = 0; t < model.tree_count; ++t) {
    for (const Node& node : model.get_tree(t)) is_read[node.column] = true;
  }
  for (std::size_t value = 0; value < model.value_count(); ++value) {
    if (is_read[value] && is_joint(sources[value]))
      value_indices.push_back(value);
  }
  return value_indices;
}

std::vector<double> compute_joint_values(const Description& model,
                                         const Table& table, Runner& runner) {
  const std::vector<std::size_t> features = find_multicolumn_features(model);
  std::vector<double> joint_values(features.size() * table.row_count);
  for_each_block(model, table, features, runner,
                 [&](std::size_t, Range rows, const BlockValues& values) {
                   for (std::size_t k = 0; k < features.size(); ++k)
                     std::copy_n(
                         values[features[k]].begin(), rows.size(),
                         &joint_values[k * table.row_count + rows.begin]);
                 });
  return joint_values;
}

std::vector<double> compute_term_means(const Description& model,
                                       const Table& table, Runner& runner) {
  double total_weight = 0;
  for (std::size_t row = 0; row < table.row_count; ++row)
    total_weight += table.weight(row);
  Matrix block_sums(to_eigen_index(Blocks(table.row_count, kBlockRows).count()),
                    to_eigen_index(model.terms.size()));
  for_each_block(
      model, table, model.terms, runner,
      [&](std::size_t b, Range rows, const BlockValues& values) {
        Vector normalized_weights(to_eigen_index(rows.size()));
        for (std::size_t i = 0; i < rows.size(); ++i)
          normalized_weights[to_eigen_index(i)] =
              table.weight(rows.begin + i) / total_weight;
        for (std::size_t k = 0; k < model.terms.size(); ++k)
          block_sums(to_eigen_index(b), to_eigen_index(k)) =
              normalized_weights.dot(Vector::Map(values[model.terms[k]].data(),
                                                 normalized_weights.size()));
      });
  const Vector means = block_sums.colwise().sum();
  return {means.data(), means.data() + means.size()};
}

}  // namespace rosebud
