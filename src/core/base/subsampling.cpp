#include "base/subsampling.h"

namespace rosebud {

RowIndices subsample_rows(std::size_t row_count, std::size_t max_count,
                          Random& random) {
  if (row_count <= max_count) return make_row_sequence(row_count);
  RowIndices sampled_indices(max_count);
  for (std::size_t i = 0; i < max_count; ++i) {
    const std::size_t begin = i * row_count / max_count;
    sampled_indices[i] =
        begin + random.uniform_index((i + 1) * row_count / max_count - begin);
  }
  return sampled_indices;
}

RowIndices subsample_rows(const RowIndices& row_indices, std::size_t max_count,
                          Random& random) {
  return gather_rows(row_indices.data(),
                     subsample_rows(row_indices.size(), max_count, random));
}

}  // namespace rosebud
