#include "evaluate/splits.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <utility>

#include "base/errors.h"
#include "sample/sizes.h"

namespace rosebud {
namespace {

// The fold counts for a panel's groups, in an assessment and within a training
// set.
constexpr std::size_t kPanelFoldCount = 5;
constexpr std::size_t kInnerPanelFoldCount = 3;

// The indivisible units of a split: the groups, or the rows if there are no
// groups.
class SamplingUnits {
 public:
  explicit SamplingUnits(const Table& table)
      : table_(table), unit_count_(table.row_count) {
    if (table.groups == nullptr) {
      strata_ = table.class_rows();
      return;
    }
    unit_count_ = table.group_count();
    // A group's stratum is the least frequent class that it contains.
    const ClassCounts counts = count_independent_units(table);
    std::vector<Label> labels(unit_count_);
    sizes_.assign(unit_count_, 0);
    for (std::size_t row = 0; row < table.row_count; ++row) {
      const int unit = table.groups[row];
      const Label label = table.labels[row];
      if (sizes_[unit] == 0 || std::pair(counts[label], labels[unit]) <
                                   std::pair(counts[labels[unit]], label)) {
        labels[unit] = label;
        sizes_[unit] = 0;
      }
      sizes_[unit] += label == labels[unit] ? 1 : 0;
    }
    strata_.resize(table.class_count);
    for (RowIndex unit = 0; unit < unit_count_; ++unit) {
      if (sizes_[unit] > 0) strata_[labels[unit]].push_back(unit);
    }
  }

  [[nodiscard]] std::size_t count() const { return unit_count_; }
  // The units of each class. An unused group code is in no stratum.
  [[nodiscard]] const ClassRows& strata() const { return strata_; }
  // The number of rows of `unit` that have its stratum's class.
  [[nodiscard]] std::size_t size(RowIndex unit) const {
    return sizes_.empty() ? 1 : sizes_[unit];
  }

  // Repeats each unit train_counts[unit] times in the training set, and tests
  // on the units with a count of 0.
  [[nodiscard]] Split make_split(RowCounts train_counts) const {
    if (table_.groups != nullptr) {
      RowCounts by_row(table_.row_count);
      for (std::size_t row = 0; row < table_.row_count; ++row)
        by_row[row] = train_counts[table_.groups[row]];
      train_counts = std::move(by_row);
    }
    Split split{repeat_rows(train_counts), {}};
    for (RowIndex row = 0; row < table_.row_count; ++row) {
      if (train_counts[row] == 0) split.test.push_back(row);
    }
    return split;
  }

 private:
  const Table& table_;
  std::size_t unit_count_;
  ClassRows strata_;
  RowCounts sizes_;
};

// count_units(index, units) returns each unit's multiplicity in the training
// set.
template <typename CountUnits>
SplitGenerator make_unit_splits(const Table& table, CountUnits count_units) {
  return [count_units, units = std::make_shared<const SamplingUnits>(table)](
             std::size_t index) {
    return units->make_split(count_units(index, *units));
  };
}

void hold_out_units(RowIndices units, double test_fraction, Random& random,
                    RowCounts& train_counts) {
  if (units.empty()) return;
  const auto target_count = static_cast<std::size_t>(
      std::round(test_fraction * static_cast<double>(units.size())));
  const std::size_t held_out_count =
      std::min(std::max<std::size_t>(target_count, 1), units.size() - 1);
  random.shuffle(units.data(), units.size(), held_out_count);
  for (std::size_t i = 0; i < held_out_count; ++i) train_counts[units[i]] = 0;
}

// Assigns units to folds round-robin, one class at a time, which balances both
// the folds' classes and their sizes. A fold that receives a group of size n is
// skipped for the next n - 1 rounds. Returns 0 for the units of `fold`, and 1
// for the others.
RowCounts assign_fold(const SamplingUnits& units, std::size_t fold_count,
                      std::size_t fold, Random random) {
  RowCounts train_counts(units.count(), 1);
  std::size_t next_fold = 0;
  for (RowIndices stratum : units.strata()) {
    random.shuffle(stratum.data(), stratum.size(), stratum.size());
    std::vector<std::size_t> skip_counts(fold_count);
    for (const RowIndex unit : stratum) {
      for (; skip_counts[next_fold] > 0;
           next_fold = next_fold + 1 == fold_count ? 0 : next_fold + 1)
        --skip_counts[next_fold];
      skip_counts[next_fold] = units.size(unit) - 1;
      train_counts[unit] = next_fold == fold ? 0 : 1;
      next_fold = next_fold + 1 == fold_count ? 0 : next_fold + 1;
    }
  }
  return train_counts;
}

// Divides `row_indices` into `period_count` periods of equal row count, and
// returns the start time of each but the first. Rows with equal times stay
// together, so there may be fewer periods.
std::vector<double> compute_period_starts(const Table& table,
                                          const RowIndices& row_indices,
                                          std::size_t period_count) {
  Buffer<double> times = gather_rows(table.times, row_indices);
  std::sort(times.begin(), times.end());
  const auto first_later_time =
      std::upper_bound(times.begin(), times.end(), times[0]);
  std::vector<double> starts;
  for (std::size_t i = 1; i < period_count && first_later_time != times.end();
       ++i)
    starts.push_back(
        std::max(times[i * times.size() / period_count], *first_later_time));
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  return starts;
}

// Split i tests on the times in [starts[i], starts[i + 1]), and trains on those
// before starts[i] - gap.
std::vector<Split> make_windows(const Table& table, std::vector<double> starts,
                                double gap) {
  std::vector<Split> splits(starts.size());
  starts.push_back(kInfinity);
  for (std::size_t i = 0; i < splits.size(); ++i) {
    for (RowIndex row = 0; row < table.row_count; ++row) {
      const double time = table.times[row];
      if (time < starts[i] - gap) splits[i].train.push_back(row);
      if (time >= starts[i] && time < starts[i + 1])
        splits[i].test.push_back(row);
    }
  }
  return splits;
}

// Returns `row_indices` without the rows whose group is set in `is_excluded`.
RowIndices remove_groups(const Table& table, RowIndices row_indices,
                         const RowCounts& is_excluded) {
  row_indices.erase(std::remove_if(row_indices.begin(), row_indices.end(),
                                   [&](RowIndex row) {
                                     return is_excluded[table.groups[row]] > 0;
                                   }),
                    row_indices.end());
  return row_indices;
}

// Removes from each test set the groups that its split trains on. Returns false
// if that removes over 5% of the test rows, as it does on a panel.
bool remove_trained_groups(const Table& table, std::vector<Split>& splits) {
  if (table.groups == nullptr) return true;
  std::size_t original_count = 0;
  std::size_t retained_count = 0;
  for (Split& split : splits) {
    RowCounts is_trained(table.group_count(), 0);
    for (const RowIndex row : split.train) is_trained[table.groups[row]] = 1;
    original_count += split.test.size();
    split.test = remove_groups(table, std::move(split.test), is_trained);
    retained_count += split.test.size();
  }
  return 20 * retained_count >= 19 * original_count;
}

// Returns a split for each window and each fold of the groups, which tests that
// fold and trains on the others. The excluded rows are then independent of a
// group's duration, which would leak the outcome in a panel that ends at the
// event.
std::vector<Split> cross_with_groups(const Table& table,
                                     const std::vector<Split>& windows,
                                     std::size_t fold_count, Key key) {
  const SamplingUnits units(table);
  std::vector<Split> splits;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    for (std::size_t fold = 0; fold < fold_count; ++fold) {
      const RowCounts is_trained =
          assign_fold(units, fold_count, fold, Random(key.child(i)));
      RowCounts is_tested(is_trained.size());
      std::transform(is_trained.begin(), is_trained.end(), is_tested.begin(),
                     std::logical_not<>());
      RowIndices test = remove_groups(table, windows[i].test, is_trained);
      if (test.empty()) continue;
      splits.push_back(
          {remove_groups(table, windows[i].train, is_tested), std::move(test)});
    }
  }
  return splits;
}

// The periods have equal minority counts, so that each is an informative test
// set. The first two are only used for training, since one alone is too small.
std::vector<Split> make_inner_windows(const Table& table,
                                      const RowIndices& minority_rows,
                                      std::size_t fold_count, Key key) {
  const auto make_period_windows = [&](std::size_t window_count) {
    std::vector<double> starts =
        compute_period_starts(table, minority_rows, window_count + 2);
    if (starts.size() > 1) starts.erase(starts.begin());
    return make_windows(table, starts, 0);
  };
  std::vector<Split> splits = make_period_windows(fold_count - 1);
  if (remove_trained_groups(table, splits)) return splits;
  return cross_with_groups(table, make_period_windows(2), kInnerPanelFoldCount,
                           key);
}

// Returns the splits that `sampler` accepts and that train on at least
// `min_minority_count` minority rows. Returns none unless their test sets
// together have that many minority rows, and both classes.
std::vector<Split> filter_usable_splits(std::vector<Split> splits,
                                        const Table& table,
                                        const Sampler& sampler, Label minority,
                                        std::size_t min_minority_count) {
  std::vector<Split> usable;
  std::array<std::size_t, 2> test_class_counts{};
  for (Split& split : splits) {
    const ClassCounts train_class_counts = count_classes(table, split.train);
    if (split.test.empty() || train_class_counts[minority] < min_minority_count)
      continue;
    try {
      sampler.check(train_class_counts);
    } catch (const InputError&) {
      continue;
    }
    for (const RowIndex row : split.test)
      ++test_class_counts[table.labels[row]];
    usable.push_back(std::move(split));
  }
  if (test_class_counts[minority] < min_minority_count ||
      test_class_counts[1 - minority] == 0)
    usable.clear();
  return usable;
}

}  // namespace

ClassCounts count_independent_units(const Table& table) {
  if (table.groups == nullptr || table.row_count == 0)
    return table.class_counts();
  ClassCounts counts(table.class_count);
  std::vector<bool> is_counted(table.group_count() * table.class_count);
  for (std::size_t row = 0; row < table.row_count; ++row) {
    auto flag =
        is_counted[table.groups[row] * table.class_count + table.labels[row]];
    counts[table.labels[row]] += flag ? 0 : 1;
    flag = true;
  }
  return counts;
}

SplitGenerator make_resubstitution_splits(const Table& table) {
  return [&table](std::size_t) {
    return Split{make_row_sequence(table.row_count),
                 make_row_sequence(table.row_count)};
  };
}

SplitGenerator make_holdout_splits(const Table& table, double test_fraction,
                                   bool stratify, Key key) {
  return make_unit_splits(
      table, [=](std::size_t index, const SamplingUnits& units) {
        Random random(key.child(index));
        RowCounts train_counts(units.count(), 1);
        if (stratify) {
          for (const RowIndices& stratum : units.strata())
            hold_out_units(stratum, test_fraction, random, train_counts);
        } else {
          hold_out_units(make_row_sequence(units.count()), test_fraction,
                         random, train_counts);
        }
        return train_counts;
      });
}

SplitGenerator make_cv_splits(const Table& table, std::size_t fold_count,
                              Key key) {
  return make_unit_splits(
      table, [=](std::size_t index, const SamplingUnits& units) {
        return assign_fold(units, fold_count, index % fold_count,
                           Random(key.child(index / fold_count)));
      });
}

SplitGenerator make_bootstrap_splits(const Table& table, Key key) {
  return make_unit_splits(
      table, [=](std::size_t index, const SamplingUnits& units) {
        Random random(key.child(index));
        RowCounts train_counts(units.count(), 0);
        for (const RowIndices& stratum : units.strata()) {
          for (std::size_t i = 0; i < stratum.size(); ++i)
            ++train_counts[stratum[random.uniform_index(stratum.size())]];
        }
        return train_counts;
      });
}

std::vector<Split> make_time_splits(const Table& table,
                                    std::size_t window_count, double gap,
                                    Key key) {
  const std::vector<Split> full_windows = make_windows(
      table,
      compute_period_starts(table, make_row_sequence(table.row_count),
                            window_count + 1),
      gap);
  std::vector<Split> splits = full_windows;
  if (remove_trained_groups(table, splits)) return splits;
  return cross_with_groups(table, full_windows, kPanelFoldCount, key);
}

std::vector<Split> make_inner_splits(const Table& table, const Sampler& sampler,
                                     std::size_t fold_count, Key key) {
  const ClassCounts units = count_independent_units(table);
  fold_count = std::min({fold_count, units[0], units[1]});
  if (fold_count < 2) return {};
  const ClassRows classes = table.class_rows();
  const Label minority = classes[1].size() <= classes[0].size() ? 1 : 0;

  const SplitGenerator generate_split = make_cv_splits(table, fold_count, key);
  std::vector<Split> cv_splits;
  for (std::size_t i = 0; i < fold_count; ++i)
    cv_splits.push_back(generate_split(i));
  cv_splits =
      filter_usable_splits(std::move(cv_splits), table, sampler, minority, 1);
  if (table.times == nullptr) return cv_splits;

  std::vector<Split> forward_splits = filter_usable_splits(
      make_inner_windows(table, classes[minority], fold_count, key), table,
      sampler, minority, 1 + classes[minority].size() / 10);
  if (forward_splits.empty()) return cv_splits;
  if (!cv_splits.empty())
    forward_splits.push_back({std::move(cv_splits[0].train), {}});
  return forward_splits;
}

}  // namespace rosebud
