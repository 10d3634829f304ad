#include <ros/ros.h>

#include "ros/messages.h"
#include "ros/ros1_messages.h"

namespace nodes = pcl_copydetect::nodes;
using nodes::MarkerArray, nodes::PointCloud2, nodes::String, nodes::TFMessage;

int main(int argc, char** argv) try {
  ros::init(argc, argv, NODE_NAME);
  ros::NodeHandle shared, own("~");
  nodes::Settings settings;
  settings.read([&](const char* name, auto& value) {
    if (own.hasParam(name) && !own.getParam(name, value))
      throw std::invalid_argument(std::string(name) + " has the wrong type");
  });
  nodes::Recogniser recogniser(nodes::Job::NODE_JOB, settings);

  const ros::Publisher matches = own.advertise<String>("matches", 10);
  const ros::Publisher markers = own.advertise<MarkerArray>("markers", 1);
  const ros::Publisher frames = shared.advertise<TFMessage>("/tf", 10);
  const auto on_cloud = [&](const PointCloud2::ConstPtr& cloud) {
    const nodes::Outcome outcome = recogniser.process(nodes::fromMessage(*cloud), cloud->header.stamp.toSec());
    if (!outcome.error.empty()) ROS_WARN_THROTTLE(5, "a cloud was skipped: %s", outcome.error.c_str());  // NOLINT
    const auto poses = nodes::framesOf<TFMessage>(outcome, cloud->header);
    if (!poses.transforms.empty()) frames.publish(poses);
    markers.publish(nodes::markersOf<MarkerArray>(outcome, cloud->header));
    String reply;
    reply.data = outcome.json;
    matches.publish(reply);
  };
  // In a queue of one, each new cloud pushes out the one that was waiting.
  const ros::Subscriber clouds =
      shared.subscribe<PointCloud2>("points", 1, on_cloud, nullptr, ros::TransportHints().tcpNoDelay());
  ros::spin();
  return 0;
} catch (const std::exception& error) {
  ROS_FATAL("%s", error.what());  // NOLINT
  return 1;
}
