"""Runs both nodes from their launch files under a real ROS master. Usage: ros1_nodes.py BUILD_FOLDER"""
import os
import sys
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop()).resolve()
os.environ.update(ROS_HOSTNAME="127.0.0.1", ROS_MASTER_URI="http://127.0.0.1:11311",
                  ROS_PACKAGE_PATH=f"{BUILD}/share:/usr/share")

import rosgraph
import rospy
from sensor_msgs.msg import PointCloud2

from node_checks import NodeChecks, start, wait_until


class Ros1Nodes(NodeChecks, unittest.TestCase):
    build = BUILD
    stamp = rospy.Time

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        start(cls.addClassCleanup, "roscore")
        wait_until(rosgraph.is_master_online)
        rospy.init_node("test", disable_signals=True)
        cls.addClassCleanup(rospy.signal_shutdown, "done")

    def launch(self, name, *arguments):
        start(self.addCleanup, "roslaunch", "pcl_copydetect", f"{name}.launch", *arguments)

    def open(self, topic, outputs):
        self.clouds = rospy.Publisher(topic, PointCloud2, queue_size=100)
        links = [self.clouds, *(rospy.Subscriber(*output) for output in outputs)]
        for link in links:
            self.addCleanup(link.unregister)
        wait_until(lambda: all(link.get_num_connections() for link in links))

    def send(self, message, _is_answered):
        self.clouds.publish(message)


unittest.main(warnings="ignore")  # rospy leaves sockets open
