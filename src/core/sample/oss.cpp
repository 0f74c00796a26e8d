// Kubat and Matwin's one-sided selection.
#include <algorithm>
#include <utility>

#include "sample/neighborhood.h"
#include "sample/sampler.h"
#include "sample/sizes.h"

namespace rosebud {
namespace {

class PreparedOss : public PreparedSampler {
 public:
  PreparedOss(const Table& table, Runner& runner)
      : table_(table),
        neighborhood_(table, runner),
        members_(table.class_rows()),
        protected_class_(get_protected_class(table)),
        unprotected_rows_(subtract_rows(make_row_sequence(table.row_count),
                                        members_[protected_class_])),
        nearest_protected_(
            find_neighbors(neighborhood_.space(), unprotected_rows_,
                           members_[protected_class_], 1, runner)) {}

  Draw draw(Key key, Runner& runner) const override {
    Random random(key.child(kParentStream));
    RowIndices seeds;
    for (std::size_t label = 0; label < members_.size(); ++label) {
      if (label != protected_class_)
        seeds.push_back(
            members_[label][random.uniform_index(members_[label].size())]);
    }
    const RowIndices condensed_rows = condense_rows(seeds, runner);
    RowIndices retained_rows = subtract_rows(
        condensed_rows, neighborhood_.find_tomek_links(
                            condensed_rows, protected_class_, runner));
    for (const RowIndex seed : seeds) {
      const auto is_same_class = [&](RowIndex row) {
        return table_.labels[row] == table_.labels[seed];
      };
      if (std::none_of(retained_rows.begin(), retained_rows.end(),
                       is_same_class))
        retained_rows.insert(
            std::lower_bound(retained_rows.begin(), retained_rows.end(), seed),
            seed);
    }
    return make_copy_draw(table_, std::move(retained_rows));
  }

 private:
  // Returns the protected class, `seeds`, and the rows that a
  // 1-nearest-neighbor classifier on those two sets misclassifies.
  [[nodiscard]] RowIndices condense_rows(const RowIndices& seeds,
                                         Runner& runner) const {
    const MetricSpace& space = neighborhood_.space();
    RowCounts is_retained(table_.row_count, 1);
    for (std::size_t i = 0; i < unprotected_rows_.size(); ++i) {
      runner.checkpoint_periodically(i);
      const RowIndex row = unprotected_rows_[i];
      Neighbor nearest = nearest_protected_[i];
      for (const RowIndex seed : seeds) {
        nearest = std::min(
            nearest, {space.squared_distance(space[row], space[seed]), seed});
      }
      if (table_.labels[nearest.point] == table_.labels[row])
        is_retained[row] = 0;
    }
    for (const RowIndex seed : seeds) is_retained[seed] = 1;
    return repeat_rows(is_retained);
  }

  const Table& table_;
  Neighborhood neighborhood_;
  ClassRows members_;
  Label protected_class_;
  RowIndices unprotected_rows_;
  Neighbors nearest_protected_;  // for each of unprotected_rows_
};

}  // namespace

Sampler make_oss(const Settings& /*settings*/) {
  return {nullptr, [](const Table& table, Key /*key*/, Runner& runner) {
            return std::make_unique<PreparedOss>(table, runner);
          }};
}

}  // namespace rosebud
