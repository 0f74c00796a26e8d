// Rcpp::compileAttributes() has RcppExports.cpp include this file, and then
// RcppEigen's header. core/base/eigen.h says why that must be a system header.
#pragma once
#pragma GCC system_header

#define RCPP_NO_MODULES
#include <RcppEigen.h>
