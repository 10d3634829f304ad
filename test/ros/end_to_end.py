"""Runs both nodes from their launch files under a real ROS master. Usage: end_to_end.py BUILD_FOLDER"""
import json
import os
import queue
import signal
import struct
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop())
WORK = tempfile.TemporaryDirectory()
os.chdir(WORK.name)
os.environ.update(ROS_HOME=WORK.name, ROS_HOSTNAME="127.0.0.1", ROS_MASTER_URI="http://127.0.0.1:11311",
                  ROS_PACKAGE_PATH=f"{BUILD}/share:/usr/share")

import rosgraph
import rospy
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray


def tool(*arguments):
    subprocess.run([BUILD / "bin/pcl_copydetect", *arguments], check=True, stdout=subprocess.DEVNULL)


def cloud(file, stamp=1):
    points = [tuple(map(float, line.split())) for line in Path(file).read_text().splitlines()]
    message = PointCloud2(height=1, width=len(points), point_step=12, row_step=12 * len(points),
                          fields=[PointField(name, 4 * i, PointField.FLOAT32, 1) for i, name in enumerate("xyz")],
                          data=b"".join(struct.pack("<3f", *point) for point in points))
    message.header.frame_id, message.header.stamp = "camera", rospy.Time(stamp)
    return message


def wait_until(condition):
    deadline = time.time() + 120
    while not condition():
        assert time.time() < deadline, "timed out"
        time.sleep(0.05)


class Nodes(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        subprocess.run([BUILD / "tools/make_samples", "models"], check=True)
        tool("index", "models.db", "models")
        tool("attack", "models/stone-3.ply", "scan.xyz", "--attack", "scan")
        tool("attack", "models/knot-2.stl", "copy.xyz", "--attack", "subdivide-midpoint", "--attack", "similarity")
        cls.start("roscore")
        wait_until(rosgraph.is_master_online)
        rospy.init_node("test", disable_signals=True)

    @classmethod
    def start(cls, *command):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        cls.addClassCleanup(lambda: (process.send_signal(signal.SIGINT), process.wait()))

    def launch(self, name):
        self.start("roslaunch", "pcl_copydetect", f"{name}.launch", f"catalogue:={WORK.name}/models.db", f"points:=/{name}_in")
        self.matches, self.markers, self.frames = queue.Queue(), queue.Queue(), queue.Queue()
        self.clouds = rospy.Publisher(f"/{name}_in", PointCloud2, queue_size=100)
        links = [self.clouds, rospy.Subscriber(f"/{name}/matches", String, self.matches.put),
                 rospy.Subscriber(f"/{name}/markers", MarkerArray, self.markers.put),
                 rospy.Subscriber("/tf", TFMessage, self.frames.put)]
        wait_until(lambda: all(link.get_num_connections() for link in links))
        time.sleep(1)

    def reply(self):
        return json.loads(self.matches.get(timeout=60).data)

    def ask(self, message):
        self.clouds.publish(message)
        return self.reply()

    def test_identify(self):
        self.launch("identify")
        best = self.ask(cloud("scan.xyz"))["objects"][0]["matches"][0]
        self.assertTrue(best["model"].endswith("stone-3.ply") and best["verified"])
        frame = self.frames.get(timeout=60).transforms[0]
        self.assertEqual((frame.header.frame_id, frame.child_frame_id), ("camera", "object_0"))
        self.assertAlmostEqual(frame.transform.translation.z, 0.8, delta=0.03)
        shape = self.markers.get(timeout=60).markers[1]
        self.assertEqual(shape.type, Marker.TRIANGLE_LIST)
        self.assertTrue(all(abs(point.z - 0.8) < 0.14 for point in shape.points))

        short, fieldless = cloud("scan.xyz"), cloud("scan.xyz")
        short.data, fieldless.fields = short.data[:100], []
        for message in (PointCloud2(), short, fieldless):
            self.assertIn("error", self.ask(message))

        # Clouds that are sent as bytes arrive far faster than they can be identified.
        burst = cloud("scan.xyz")
        for stamp in range(1, 61):
            burst.header.stamp = rospy.Time(stamp)
            self.clouds.publish(burst)
        stamps = [self.reply()["stamp"]]
        while stamps[-1] != 60:
            stamps.append(self.reply()["stamp"])
        self.assertLess(len(stamps), 60)

    def test_check_copies(self):
        self.launch("check_copies")
        match = self.ask(cloud("copy.xyz"))["matches"][0]
        self.assertTrue(match["model"].endswith("knot-2.stl"))
        self.assertEqual(match["verdict"], "copy")
        self.assertEqual(self.frames.get(timeout=60).transforms[0].child_frame_id, "source_0")
        self.assertIn("error", self.ask(PointCloud2()))


unittest.main()
