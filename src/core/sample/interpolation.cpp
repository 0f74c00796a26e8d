#include "sample/interpolation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "neighbors/search.h"
#include "sample/parents.h"

namespace rosebud {
namespace {

double interpolate(double from, double to, double step) {
  if (!std::isfinite(from) || !std::isfinite(to)) return from;
  return std::clamp((1 - step) * from + step * to, std::min(from, to),
                    std::max(from, to));
}

}  // namespace

Interpolation::Interpolation(const Table& table, Runner& runner)
    : structure_(table, SynthesisMode::kInterpolated, runner),
      columns_(structure_.free_columns()),
      effects_(structure_, make_column_reader(columns_),
               normalize_class_weights(table), runner),
      is_integer_(columns_.size()),
      ranges_(columns_.size()),
      linked_columns_(columns_.size()),
      class_graphs_(table.class_count) {
  runner.for_each(columns_.size(), table.cell_count(), [&](std::size_t j) {
    is_integer_[j] = is_integer_valued(columns_[j], table.row_count) ? 1 : 0;
    if (effects_.has_effects(j))
      ranges_[j] = compute_finite_range(columns_[j], table.row_count);
  });
}

void Interpolation::link_neighbors(const RowIndices& members, std::size_t k,
                                   Runner& runner) {
  if (columns_.empty()) return;
  const Table& table = structure_.table();
  const auto offset = static_cast<RowIndex>(linked_columns_[0].values.size());
  NeighborGraph& graph =
      class_graphs_[table.labels[members[0]]] = {&members, offset, {}};
  const RowIndices points = make_row_sequence(members.size());
  const MetricSpace space(table, members, runner);
  for (const Neighbor& neighbor :
       find_neighbors(space, points, points, k, runner))
    graph.neighbors.push_back(offset + neighbor.point);
  const std::size_t count = members.size();
  runner.for_each(columns_.size(), columns_.size() * count, [&](std::size_t j) {
    auto& [values, effects] = linked_columns_[j];
    values.resize(offset + count);
    columns_[j].gather(members.data(), count, &values[offset]);
    if (!effects_.has_effects(j)) return;
    effects.resize(offset + count, 0);
    effects_.add(j, members.data(), count, 1, &effects[offset]);
  });
}

Draw Interpolation::interpolate_draw(Draw draw, FirstChild first_child,
                                     Key key) const {
  draw.write_numeric = [this, first_child, key](const RowIndices& parents,
                                                const ColumnWriters& out,
                                                Runner& runner) {
    const Segments segments = draw_segments(parents, first_child, key);
    runner.for_each(
        out.size(), parents.size() * out.size(),
        [&](std::size_t j) { write_column(j, parents, segments, out[j]); });
  };
  draw.mark_synthetic = [this, first_child, key](const RowIndices& parents) {
    Flags is_synthetic(parents.size(), 0);
    for (const RowIndex output_index :
         draw_segments(parents, first_child, key).output_indices)
      is_synthetic[output_index] = 1;
    return is_synthetic;
  };
  return structure_.constrain_draw(std::move(draw));
}

Interpolation::Segments Interpolation::draw_segments(const RowIndices& parents,
                                                     FirstChild first_child,
                                                     Key key) const {
  Random random(key);
  Segments segments;
  std::size_t member_index = 0;
  for (RowIndex output_index = 0; output_index < parents.size();
       ++output_index) {
    const RowIndex parent = parents[output_index];
    const auto& [members, offset, neighbors] =
        class_graphs_[structure_.table().labels[parent]];
    if (members == nullptr) continue;
    if (output_index == 0 || parent != parents[output_index - 1]) {
      member_index =
          std::lower_bound(members->begin(), members->end(), parent) -
          members->begin();
      if (first_child == FirstChild::kOriginal) continue;
    }
    const std::size_t k = neighbors.size() / members->size();
    segments.output_indices.push_back(output_index);
    segments.parents.push_back(offset + member_index);
    segments.neighbors.push_back(
        neighbors[member_index * k + random.uniform_index(k)]);
    segments.steps.push_back(random.uniform());
  }
  return segments;
}

void Interpolation::write_column(std::size_t j, const RowIndices& parents,
                                 const Segments& segments,
                                 ColumnWriter out) const {
  const Column column = columns_[j];
  for (std::size_t i = 0; i < parents.size(); ++i)
    out.set(i, column[parents[i]]);

  const double* const values = linked_columns_[j].values.data();
  const double* const effects = linked_columns_[j].effects.data();
  const bool has_effects = effects_.has_effects(j);
  const bool is_integer = is_integer_[j] != 0;
  for (std::size_t i = 0; i < segments.output_indices.size(); ++i) {
    const RowIndex parent = segments.parents[i];
    const RowIndex neighbor = segments.neighbors[i];
    // Adjust the neighbor's value to the parent's factor levels.
    const double shift = has_effects ? effects[parent] - effects[neighbor] : 0;
    double value = interpolate(values[parent], values[neighbor] + shift,
                               segments.steps[i]);
    if (is_integer) value = std::rint(value);
    if (std::isnan(value) || (has_effects && ranges_[j].excludes(value)))
      continue;
    out.set(segments.output_indices[i], value);
  }
}

}  // namespace rosebud
