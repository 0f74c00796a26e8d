// Loading a model validates every parameter, which takes far longer than
// scoring a row. So an LRU cache holds the models that scored small tables.
#pragma once

#include <memory>

#include "convert.h"
#include "learn/attribution.h"

namespace rosebud {

struct CachedModel {
  ModelPtr model;
  // Empty, or prepared for `baseline`, the last one that R passed.
  Attributor attributor{};
  Rcpp::RObject baseline{};
  bool is_risk = false;  // whether the attributed output is a risk
};

// A cached load_model() for an R record. Only the main thread may call it.
std::shared_ptr<CachedModel> get_cached_model(const Rcpp::List& saved_record,
                                              const Table& table);

// Evicts the least recently used entries until the cache is within its limits.
// Call it after an entry has grown.
void trim_model_cache();

}  // namespace rosebud
