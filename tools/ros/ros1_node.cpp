#include <ros/ros.h>
#include <sensor_msgs/PointCloud2.h>
#include <std_msgs/String.h>
#include <tf2_msgs/TFMessage.h>
#include <visualization_msgs/MarkerArray.h>

#include "ros/messages.h"

namespace nodes = pcl_copydetect::nodes;

int main(int argc, char** argv) try {
  ros::init(argc, argv, NODE_NAME);
  ros::NodeHandle shared, own("~");
  nodes::Settings settings;
  settings.read([&](const char* name, auto& value) {
    if (own.hasParam(name) && !own.getParam(name, value))
      throw std::invalid_argument(std::string(name) + " has the wrong type");
  });
  nodes::Recogniser recogniser(nodes::Job::NODE_JOB, settings);

  const ros::Publisher matches = own.advertise<std_msgs::String>("matches", 10);
  const ros::Publisher markers = own.advertise<visualization_msgs::MarkerArray>("markers", 1);
  const ros::Publisher frames = shared.advertise<tf2_msgs::TFMessage>("/tf", 10);
  const auto on_cloud = [&](const sensor_msgs::PointCloud2::ConstPtr& cloud) {
    const nodes::Outcome outcome = recogniser.process(nodes::fromMessage(*cloud), cloud->header.stamp.toSec());
    if (!outcome.error.empty()) ROS_WARN_THROTTLE(5, "a cloud was skipped: %s", outcome.error.c_str());  // NOLINT
    const auto poses = nodes::framesOf<tf2_msgs::TFMessage>(outcome, cloud->header);
    if (!poses.transforms.empty()) frames.publish(poses);
    markers.publish(nodes::markersOf<visualization_msgs::MarkerArray>(outcome, cloud->header));
    std_msgs::String reply;
    reply.data = outcome.json;
    matches.publish(reply);
  };
  // In a queue of one, each new cloud pushes out the one that was waiting.
  const ros::Subscriber clouds =
      shared.subscribe<sensor_msgs::PointCloud2>("points", 1, on_cloud, nullptr, ros::TransportHints().tcpNoDelay());
  ros::spin();
  return 0;
} catch (const std::exception& error) {
  ROS_FATAL("%s", error.what());  // NOLINT
  return 1;
}
