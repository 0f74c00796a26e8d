#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "data/moments.h"
#include "sample/structure/structure.h"

namespace rosebud {

// A synthetic value is parent_scale * parent + noise_scale * noise + shift, for
// noise of unit variance. With noise_scale 0 it is an exact copy.
struct ColumnNoise {
  double noise_scale = 0;
  double parent_scale = 1;
  double shift = 0;
};

// A batch of output rows: the output index, parent and noise of each.
struct SyntheticRows {
  const RowIndex* output_indices;
  const RowIndex* parents;
  double* noise;  // may be overwritten
  std::size_t count;
};

// The scale on which noise is added to a structure's free columns. This base
// class is the raw scale.
class NoiseScale {
 public:
  explicit NoiseScale(const Structure& structure)
      : structure_(structure), columns_(structure.free_columns()) {}
  virtual ~NoiseScale() = default;

  [[nodiscard]] const Structure& structure() const { return structure_; }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }

  // Reads the columns on this scale. Non-finite values stay non-finite.
  [[nodiscard]] virtual ReadColumn reader() const {
    return make_column_reader(columns_);
  }
  // Adds noise on this scale, and writes the result on the column's original
  // scale. Non-finite values are copied unchanged.
  virtual void write(std::size_t column, ColumnNoise noise,
                     SyntheticRows children, ColumnWriter out) const;

 private:
  const Structure& structure_;
  std::vector<Column> columns_;
};

// The scale of normal scores minus the row's factor effects. Its inverse
// transform returns only observed values. See vignette("methods").
std::unique_ptr<NoiseScale> make_rank_scale(const Structure& structure,
                                            const Buffer<double>& weights,
                                            Key key, Runner& runner);

}  // namespace rosebud
