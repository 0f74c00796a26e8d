// A logistic regression, stored as each column's contribution to the log-odds.
#pragma once

#include "learn/model.h"

namespace rosebud {

// What coef() reports for an effect: nothing, its value, or NA.
enum TermStatus { kNotATerm, kEstimated, kAliased };

ModelPtr make_logit_model(Record record);

}  // namespace rosebud
