// Resampling schemes that divide rows into training and test sets. None divides
// a group. A split is generated from its index on demand, so memory does not
// grow with the replicate count.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "base/random.h"
#include "data/split.h"
#include "data/table.h"
#include "sample/sampler.h"

namespace rosebud {

// Maps an index to its split. Thread-safe. The table must outlive the
// generator.
using SplitGenerator = std::function<Split(std::size_t)>;

// Returns the number of groups, or of rows if there are no groups, that contain
// each class.
ClassCounts count_independent_units(const Table& table);

// Trains and tests on every row.
SplitGenerator make_resubstitution_splits(const Table& table);

// Tests on `test_fraction` of the rows, or of each class if `stratify`. Neither
// set is empty.
SplitGenerator make_holdout_splits(const Table& table, double test_fraction,
                                   bool stratify, Key key);

// Stratified. Split i is fold i % fold_count of repeat i / fold_count.
SplitGenerator make_cv_splits(const Table& table, std::size_t fold_count,
                              Key key);

// Samples each class with replacement, and tests on the out-of-bag rows.
SplitGenerator make_bootstrap_splits(const Table& table, Key key);

// Divides the times into up to `window_count` + 1 periods of about equal row
// count. A split tests on one period, and trains on the rows more than `gap`
// before it. On a panel, each window has a split for each of five folds of the
// groups.
std::vector<Split> make_time_splits(const Table& table,
                                    std::size_t window_count, double gap,
                                    Key key);

// Returns splits of a two-class training set, each of which `sampler` accepts.
// No row is tested twice, and the result is empty if no leakage-free split
// exists. The splits are forward in time if the times allow. A final split then
// has no test rows and holds out rows of every period, to measure how a model
// scores new rows of the full population.
std::vector<Split> make_inner_splits(const Table& table, const Sampler& sampler,
                                     std::size_t fold_count, Key key);

}  // namespace rosebud
