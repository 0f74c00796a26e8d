// The named arguments of a sampler, learner or estimator, already validated by
// its R constructor.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace rosebud {

class Settings {
 public:
  using Numbers = std::vector<double>;  // a flag is 0 or 1; NULL is empty
  // Takes a column-major matrix and its row count. Main thread only.
  using Function = std::function<Numbers(const Numbers&, std::size_t)>;
  using List = std::vector<Settings>;
  using Value = std::variant<Numbers, std::string, Function, List>;

  Settings() = default;
  Settings(std::initializer_list<std::pair<const std::string, Value>> values)
      : values_(values) {}

  void set(const std::string& name, Value value) {
    values_.insert_or_assign(name, std::move(value));
  }

  [[nodiscard]] bool has(const std::string& name) const {
    return values_.count(name) > 0;
  }
  // Null if the setting is of another type.
  template <typename T>
  [[nodiscard]] const T* find(const std::string& name) const {
    return std::get_if<T>(&values_.at(name));
  }
  template <typename T>
  [[nodiscard]] const T& get(const std::string& name) const {
    return std::get<T>(values_.at(name));
  }

  [[nodiscard]] double get_number(const std::string& name) const;
  [[nodiscard]] bool get_flag(const std::string& name) const;
  // Inf (no limit) is clamped to a count above kMaxRows.
  [[nodiscard]] std::size_t get_count(const std::string& name) const;
  [[nodiscard]] bool equals(const std::string& name, const char* choice) const;
  [[nodiscard]] std::optional<double> get_optional_number(
      const std::string& name) const;
  [[nodiscard]] std::optional<std::size_t> get_optional_count(
      const std::string& name) const;

 private:
  std::map<std::string, Value> values_;
};

}  // namespace rosebud
