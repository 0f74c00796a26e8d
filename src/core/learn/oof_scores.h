// Out-of-fold scores: each row's score from a model that was fitted without it.
// Each fold's model has a different location and scale, so it also scores
// reference rows, through which its scores are equated to another model's.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "data/table.h"

namespace rosebud {

struct FoldScores {
  RowIndices row_indices;
  Buffer<double> weights;  // of those rows, up to a factor for each class
  Buffer<double> scores;
  // The scores of select_reference_rows(), and the indices among them of the
  // rows that the fold held out: a model scores its training rows differently.
  Buffer<double> reference_scores;
  RowIndices held_out_indices;
  // Whether the final model is the mean of its folds' models.
  bool is_averaged = false;
};

// The folds' test rows, concatenated.
struct OofScores {
  RowIndices row_indices;
  Buffer<double> weights;  // at the table's class priors
  Buffer<int> folds;
  Buffer<double> scores;  // on the final model's scale
  // The scores, moved from the periods that were tested to all of the rows.
  Buffer<double> population_scores;
  double repeats = 1;         // how many times a row appears
  std::size_t fit_count = 0;  // the folds that have test rows
  bool is_forward = false;    // whether the earliest rows are never tested
  std::optional<double> pseudocount;
};

// Returns a few thousand rows of the majority class, selected independently of
// the predictors.
RowIndices select_reference_rows(const Table& table);

// The indices in `reference_rows` of those that are among `eligible_rows` but
// not among `training_rows`.
RowIndices find_held_out_indices(const Table& table,
                                 const RowIndices& reference_rows,
                                 const RowIndices& eligible_rows,
                                 const RowIndices& training_rows);

// `final_scores` are the final model's scores of the reference rows. With
// `needs_pseudocount`, all scores are log-odds that may be infinite.
OofScores pool_folds(const Table& table, std::vector<FoldScores> folds,
                     Buffer<double> final_scores, bool needs_pseudocount);

}  // namespace rosebud
