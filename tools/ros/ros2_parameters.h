#pragma once

#include <limits>
#include <rclcpp/node.hpp>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace pcl_copydetect::nodes {

/// Declares a parameter whose default is `value`, and reads it into `value`. Throws if what was given does not fit.
template <typename Value>
void readParameter(rclcpp::Node& node, const std::string& name, Value& value) {
  rcl_interfaces::msg::ParameterDescriptor descriptor;
  descriptor.read_only = true;       // a later change would have no effect
  descriptor.dynamic_typing = true;  // or rclcpp refuses 1000 for a double
  const rclcpp::ParameterValue usual(value), given = node.declare_parameter(name, usual, descriptor);
  const auto refusal = [&](const std::string& wanted) {
    return std::invalid_argument("the parameter `" + name + "` must be " + wanted + ", not the " +
                                 rclcpp::to_string(given.get_type()) + " `" + rclcpp::to_string(given) + "`");
  };
  const bool is_integer = given.get_type() == rclcpp::PARAMETER_INTEGER, same = given.get_type() == usual.get_type();
  if constexpr (std::is_floating_point_v<Value>) {
    if (!same && !is_integer) throw refusal("a number");
    value = is_integer ? static_cast<Value>(given.get<std::int64_t>()) : given.get<Value>();
  } else if constexpr (std::is_same_v<Value, int>) {
    if (!same) throw refusal("a whole number");
    const std::int64_t number = given.get<std::int64_t>();
    if (number < std::numeric_limits<int>::min() || number > std::numeric_limits<int>::max())
      throw refusal("within 32 bits");
    value = static_cast<int>(number);
  } else {
    if (!same) throw refusal(std::is_same_v<Value, bool> ? "true or false" : "a string");
    value = given.get<Value>();
  }
}

}  // namespace pcl_copydetect::nodes
