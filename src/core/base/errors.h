#pragma once

#include <stdexcept>

namespace rosebud {

// Invalid user input. The message is shown to the user verbatim.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Validates a saved model: throws InputError unless `is_valid`.
inline void require_valid(bool is_valid) {
  if (!is_valid) {
    throw InputError("The rule is damaged: its stored model is not valid.");
  }
}

}  // namespace rosebud
