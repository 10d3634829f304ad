#include <rclcpp/rclcpp.hpp>
#include <sensor_msgs/msg/point_cloud2.hpp>
#include <std_msgs/msg/string.hpp>
#include <tf2_msgs/msg/tf_message.hpp>
#include <visualization_msgs/msg/marker_array.hpp>

#include "ros/messages.h"
#include "ros/ros2_parameters.h"

namespace nodes = pcl_copydetect::nodes;
using sensor_msgs::msg::PointCloud2, tf2_msgs::msg::TFMessage, visualization_msgs::msg::MarkerArray;

int main(int argc, char** argv) try {
  rclcpp::init(argc, argv);
  const auto node = std::make_shared<rclcpp::Node>(NODE_NAME);
  nodes::Settings settings;
  settings.read([&](const char* name, auto& value) { nodes::readParameter(*node, name, value); });
  bool reliable = false;
  nodes::readParameter(*node, "reliable", reliable);
  nodes::Recogniser recogniser(nodes::Job::NODE_JOB, settings);

  const auto matches = node->create_publisher<std_msgs::msg::String>("~/matches", 10);
  const auto markers = node->create_publisher<MarkerArray>("~/markers", 1);
  const auto frames = node->create_publisher<TFMessage>("/tf", 10);
  const auto on_cloud = [&](const PointCloud2::ConstSharedPtr& cloud) {
    // Not by rclcpp::Time, which throws on a negative stamp.
    const double stamp = cloud->header.stamp.sec + cloud->header.stamp.nanosec * 1e-9;
    const nodes::Outcome outcome = recogniser.process(nodes::fromMessage(*cloud), stamp);
    if (!outcome.error.empty()) {
      RCLCPP_WARN_THROTTLE(node->get_logger(), *node->get_clock(), 5000, "a cloud was skipped: %s",
                           outcome.error.c_str());
    }
    const auto poses = nodes::framesOf<TFMessage>(outcome, cloud->header);
    if (!poses.transforms.empty()) frames->publish(poses);
    markers->publish(nodes::markersOf<MarkerArray>(outcome, cloud->header));
    std_msgs::msg::String reply;
    reply.data = outcome.json;
    matches->publish(reply);
  };
  // In a queue of one, each new cloud pushes out the one that was waiting.
  rclcpp::QoS quality = rclcpp::SensorDataQoS().keep_last(1);
  // Best effort hears every publisher, but loses a whole cloud with any one of its packets.
  if (reliable) quality.reliable();
  const auto clouds = node->create_subscription<PointCloud2>("points", quality, on_cloud);
  rclcpp::spin(node);
  rclcpp::shutdown();
  return 0;
} catch (const std::exception& error) {
  RCLCPP_FATAL(rclcpp::get_logger(NODE_NAME), "%s", error.what());
  return 1;
}
