#include "model_cache.h"

#include <algorithm>
#include <list>
#include <vector>

#include "learn/learners.h"

namespace rosebud {
namespace {

constexpr std::size_t kMaxRowsForCaching = 1000;
constexpr std::size_t kMaxCachedModels = 256;
constexpr std::size_t kMaxCachedValues = std::size_t{1} << 23;  // 64 MB
// An attributor's memory, as a multiple of its model record's.
constexpr std::size_t kAttributorSizeRatio = 4;

struct CacheEntry {
  // This reference makes R copy the list before any modification, so an equal
  // address implies an equal record.
  Rcpp::List saved_record;
  std::vector<Field> fields;
  std::size_t value_count;
  std::shared_ptr<CachedModel> cached;

  [[nodiscard]] std::size_t size() const {
    return cached->attributor ? (1 + kAttributorSizeRatio) * value_count
                              : value_count;
  }

  [[nodiscard]] bool matches(SEXP record, const Table& table) const {
    const auto is_compatible = [](const Field& field, const Column& column) {
      return field.level_count == column.field.level_count &&
             (field.kind == column.field.kind ||
              (field.is_numeric() && column.field.is_numeric()));
    };
    return record == static_cast<SEXP>(saved_record) &&
           std::equal(fields.begin(), fields.end(), table.columns.begin(),
                      table.columns.end(), is_compatible);
  }
};

// Ordered from most to least recently used. It is never destroyed, because R
// has shut down before static destructors run.
std::list<CacheEntry>& get_cache() {
  static auto* const cache = new std::list<CacheEntry>();
  return *cache;
}

}  // namespace

void trim_model_cache() {
  std::list<CacheEntry>& cache = get_cache();
  std::size_t value_count = 0;
  for (const CacheEntry& entry : cache) value_count += entry.size();
  while (cache.size() > kMaxCachedModels || value_count > kMaxCachedValues) {
    value_count -= cache.back().size();
    cache.pop_back();
  }
}

std::shared_ptr<CachedModel> get_cached_model(const Rcpp::List& saved_record,
                                              const Table& table) {
  std::list<CacheEntry>& cache = get_cache();
  const auto match =
      std::find_if(cache.begin(), cache.end(), [&](const CacheEntry& entry) {
        return entry.matches(saved_record, table);
      });
  if (match != cache.end()) {
    cache.splice(cache.begin(), cache, match);
    return match->cached;
  }

  const Record record = as_record(saved_record);
  auto cached =
      std::make_shared<CachedModel>(CachedModel{load_model(record, table)});
  CacheEntry entry{saved_record, {}, 0, cached};
  for (const Column& column : table.columns)
    entry.fields.push_back(column.field);
  for (const auto& field : record.fields)
    entry.value_count += field.second.size();
  if (table.row_count <= kMaxRowsForCaching &&
      entry.value_count <= kMaxCachedValues) {
    cache.push_front(std::move(entry));
    trim_model_cache();
  }
  return cached;
}

}  // namespace rosebud
