#include "data/subset.h"

#include <utility>

namespace rosebud {
namespace {

bool is_identity_sequence(const RowIndices& row_indices, std::size_t count) {
  if (row_indices.size() != count) return false;
  for (std::size_t i = 0; i < count; ++i) {
    if (row_indices[i] != i) return false;
  }
  return true;
}

template <typename T>
const T* get_data_or_null(const Buffer<T>& values) {
  return values.empty() ? nullptr : values.data();
}

}  // namespace

Subset::Subset(const Table& source, const RowIndices& row_indices)
    : table_(source) {
  if (is_identity_sequence(row_indices, source.row_count)) return;
  table_.row_count = row_indices.size();
  labels_ = gather_rows(source.labels, row_indices);
  groups_ = gather_rows(source.groups, row_indices);
  times_ = gather_rows(source.times, row_indices);
  frequencies_ = gather_rows(source.frequencies, row_indices);
  table_.frequencies = get_data_or_null(frequencies_);
  offsets_ = gather_rows(source.offsets, row_indices);
  table_.offsets = get_data_or_null(offsets_);
  table_.labels = get_data_or_null(labels_);
  table_.groups = get_data_or_null(groups_);
  table_.times = get_data_or_null(times_);
  set_weights(gather_rows(source.weights, row_indices));
  for (Column& column : table_.columns) {
    const auto [composed, is_new] = indices_.try_emplace(column.index);
    if (is_new) {
      composed->second = column.index != nullptr
                             ? gather_rows(column.index, row_indices)
                             : row_indices;
    }
    column.index = composed->second.data();
  }
}

ColumnWriters Subset::allocate_numeric_columns() {
  // The extra element keeps the pointers non-null when row_count is 0.
  numeric_values_.resize(table_.row_count * table_.numeric_columns().size() +
                         1);
  ColumnWriters writers;
  for (Column& column : table_.columns) {
    if (!column.field.is_numeric()) continue;
    double* const start =
        numeric_values_.data() + writers.size() * table_.row_count;
    writers.push_back({start, nullptr});
    column = {{start}, column.field};
  }
  return writers;
}

void Subset::set_weights(Buffer<double> weights) {
  weights_ = std::move(weights);
  table_.weights = get_data_or_null(weights_);
}

}  // namespace rosebud
