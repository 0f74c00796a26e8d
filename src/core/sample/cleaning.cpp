// Cleaning samplers, which remove rows surrounded by another class: Tomek
// links, Wilson's edited nearest neighbors and Laurikkala's neighborhood
// cleaning rule.
#include <algorithm>
#include <functional>
#include <utility>

#include "base/errors.h"
#include "sample/neighborhood.h"
#include "sample/sampler.h"
#include "sample/sizes.h"

namespace rosebud {
namespace {

bool has_every_class(const Table& table, const RowIndices& row_indices) {
  const ClassCounts counts = count_classes(table, row_indices);
  return std::count(counts.begin(), counts.end(), 0) == 0;
}

// Returns the retained row indices.
using CleaningRule =
    std::function<RowIndices(const Table&, const Neighborhood&, Runner&)>;

Sampler make_cleaner(std::size_t neighbor_count, const CleaningRule& rule) {
  const auto check = [neighbor_count](const ClassCounts& counts) {
    check_neighbors(counts, neighbor_count, "Cleaning");
  };
  const auto prepare = [rule](const Table& table, Key /*key*/, Runner& runner) {
    RowIndices retained_rows = rule(table, Neighborhood(table, runner), runner);
    if (!has_every_class(table, retained_rows)) {
      throw InputError(
          std::string("Cleaning would remove every ") +
          (table.class_count == 2 ? "negative" : "row of a class") + " from " +
          format_class_counts(table.class_counts()) + ".");
    }
    return make_fixed_sampler(table, std::move(retained_rows));
  };
  return {check, prepare};
}

RowIndices edit_nearest_neighbors(const Table& table,
                                  const Neighborhood& neighborhood,
                                  const RowIndices& row_indices, std::size_t k,
                                  Runner& runner) {
  return subtract_rows(row_indices,
                       neighborhood.find_misclassified(
                           row_indices, get_protected_class(table), k, runner));
}

// Returns, ascending, the neighbors that outvote rows of the protected class.
RowIndices find_outvoting_neighbors(const Table& table,
                                    const Neighborhood& neighborhood,
                                    std::size_t k, Runner& runner) {
  const Label protected_class = get_protected_class(table);
  const ClassRows members = table.class_rows();
  const Neighbors neighbors =
      find_neighbors(neighborhood.space(), members[protected_class],
                     make_row_sequence(table.row_count), k, runner);
  const auto is_other_class = [&](const Neighbor& neighbor) {
    return table.labels[neighbor.point] != protected_class;
  };
  RowCounts is_removed(table.row_count, 0);
  for (std::size_t i = 0; i < neighbors.size(); i += k) {
    const Neighbor* const first = &neighbors[i];
    if (static_cast<std::size_t>(
            std::count_if(first, first + k, is_other_class)) <= k / 2)
      continue;
    for (const Neighbor* neighbor = first; neighbor < first + k; ++neighbor) {
      // Classes under half the size of the protected class are exempt.
      const std::size_t class_size =
          members[table.labels[neighbor->point]].size();
      if (is_other_class(*neighbor) &&
          2 * class_size >= members[protected_class].size())
        is_removed[neighbor->point] = 1;
    }
  }
  return repeat_rows(is_removed);
}

}  // namespace

Sampler make_tomek(const Settings& /*settings*/) {
  return make_cleaner(1, [](const Table& table,
                            const Neighborhood& neighborhood, Runner& runner) {
    const RowIndices row_indices = make_row_sequence(table.row_count);
    return subtract_rows(row_indices,
                         neighborhood.find_tomek_links(
                             row_indices, get_protected_class(table), runner));
  });
}

Sampler make_enn(const Settings& settings) {
  const std::size_t k = settings.get_count("neighbors");
  const bool repeated = settings.get_flag("repeated");
  return make_cleaner(k, [=](const Table& table,
                             const Neighborhood& neighborhood, Runner& runner) {
    RowIndices retained_rows = edit_nearest_neighbors(
        table, neighborhood, make_row_sequence(table.row_count), k, runner);
    for (std::size_t previous_count = table.row_count;
         repeated && retained_rows.size() < previous_count &&
         retained_rows.size() > k;) {
      previous_count = retained_rows.size();
      RowIndices edited_rows =
          edit_nearest_neighbors(table, neighborhood, retained_rows, k, runner);
      if (has_every_class(table, edited_rows))
        retained_rows = std::move(edited_rows);
    }
    return retained_rows;
  });
}

Sampler make_ncl(const Settings& settings) {
  const std::size_t k = settings.get_count("neighbors");
  return make_cleaner(k, [=](const Table& table,
                             const Neighborhood& neighborhood, Runner& runner) {
    return subtract_rows(
        edit_nearest_neighbors(table, neighborhood,
                               make_row_sequence(table.row_count), k, runner),
        find_outvoting_neighbors(table, neighborhood, k, runner));
  });
}

}  // namespace rosebud
