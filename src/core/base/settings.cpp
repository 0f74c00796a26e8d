#include "base/settings.h"

#include <algorithm>

#include "base/values.h"

namespace rosebud {

double Settings::get_number(const std::string& name) const {
  return get<Numbers>(name).at(0);
}

bool Settings::get_flag(const std::string& name) const {
  return get_number(name) != 0;
}

std::size_t Settings::get_count(const std::string& name) const {
  return static_cast<std::size_t>(std::min(get_number(name), 2.0 * kMaxRows));
}

bool Settings::equals(const std::string& name, const char* choice) const {
  const auto* text = find<std::string>(name);
  return text != nullptr && *text == choice;
}

std::optional<double> Settings::get_optional_number(
    const std::string& name) const {
  if (get<Numbers>(name).empty()) return std::nullopt;
  return get_number(name);
}

std::optional<std::size_t> Settings::get_optional_count(
    const std::string& name) const {
  if (get<Numbers>(name).empty()) return std::nullopt;
  return get_count(name);
}

}  // namespace rosebud
