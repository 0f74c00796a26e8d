// The constraints that keep a synthetic row plausible: the columns that it
// copies from its parent, and the relations that its other columns satisfy. If
// a child violates a relation, the columns involved revert to the parent's
// values.
#pragma once

#include <vector>

#include "sample/sampler.h"
#include "sample/structure/relations.h"

namespace rosebud {

class Structure {
 public:
  // For the methods as published: copies code columns and detects no relations.
  explicit Structure(const Table& table);
  // The table must outlive the structure.
  Structure(const Table& table, SynthesisMode mode, Runner& runner);
  Structure(Structure&&) = default;  // a copy would point into the original

  [[nodiscard]] const Table& table() const { return table_; }
  // The numeric columns that a sampler may modify.
  [[nodiscard]] const ColumnIndices& free_indices() const {
    return free_indices_;
  }
  [[nodiscard]] std::vector<Column> free_columns() const;
  [[nodiscard]] const FactorSample& factor_sample() const {
    return factor_sample_;
  }
  [[nodiscard]] const Relations& relations() const { return relations_; }

  // Wraps `draw`, which writes only the free columns, so that it writes all
  // numeric columns and satisfies the relations.
  [[nodiscard]] Draw constrain_draw(Draw draw) const;

 private:
  void write_constrained(const Draw::NumericWriter& write_free,
                         const RowIndices& parents,
                         const ColumnWriters& numeric_writers,
                         Runner& runner) const;
  void enforce_relations(Children children) const;
  // Returns whether any value changed.
  [[nodiscard]] bool revert_to_parent(const Child& child,
                                      const ColumnIndices& columns) const;

  const Table& table_;
  ColumnIndices free_indices_;
  FactorSample factor_sample_;
  Relations relations_;
};

}  // namespace rosebud
