"""Runs both nodes with `ros2 launch` and `ros2 run`. Usage: ros2_nodes.py BUILD_FOLDER"""
import math
import os
import shutil
import subprocess
import sys
import threading
import time
import unittest
from pathlib import Path

BUILD, SOURCE = Path(sys.argv.pop()).resolve(), Path(__file__).resolve().parents[2]
if "AMENT_PREFIX_PATH" not in os.environ or not shutil.which("ros2"):
    print("skipped: no ROS 2 is set up in this shell")
    sys.exit(77)
WITHOUT_BUILD = dict(os.environ)
os.environ["AMENT_PREFIX_PATH"] = f"{BUILD}:{os.environ['AMENT_PREFIX_PATH']}"

import rclpy
from builtin_interfaces.msg import Time
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import PointCloud2

from node_checks import NodeChecks, start, wait_until
from samples import moved

RUN = ("ros2", "run", "pcl_copydetect", "identify_node", "--ros-args")


class Ros2Nodes(NodeChecks, unittest.TestCase):
    build = BUILD
    quality = qos_profile_sensor_data

    def setUp(self):
        # For each test, since a context remembers nodes that have gone.
        rclpy.init()
        self.addCleanup(rclpy.shutdown)

    def stamp(self, seconds):
        return Time(sec=seconds)

    def launch(self, name, *arguments):
        start(self.addCleanup, "ros2", "launch", "pcl_copydetect", f"{name}.launch.xml", *arguments)

    def open(self, topic, outputs):
        self.node, executor = rclpy.create_node("test"), SingleThreadedExecutor()
        self.clouds = self.node.create_publisher(PointCloud2, topic, self.quality)
        for name, kind, receive in outputs:
            self.node.create_subscription(kind, name, receive, 100)
        executor.add_node(self.node)
        done = threading.Event()

        def spin():
            while not done.is_set():
                executor.spin_once(0.1)

        spinner = threading.Thread(target=spin)
        spinner.start()
        self.addCleanup(lambda: (done.set(), spinner.join(), executor.shutdown(), self.node.destroy_node()))
        wait_until(lambda: self.clouds.get_subscription_count()
                   and all(self.node.count_publishers(name) for name, _, _ in outputs))

    def send(self, message, is_answered):
        """Sensor QoS may lose a cloud, so it is sent again, as a camera would."""
        due = 0

        def attempt():
            nonlocal due
            if time.monotonic() > due:
                self.clouds.publish(message)
                due = time.monotonic() + 2 if self.quality.reliability == ReliabilityPolicy.BEST_EFFORT else math.inf
            return is_answered()

        wait_until(attempt)

    def test_run(self):
        interrupt = start(self.addCleanup, *RUN, "-p", f"catalogue:={self.samples.catalogue}", "-p", "scale:=1000")
        self.connect("identify", "/points")
        self.check_scan(-1)
        self.assertFalse(self.ask(moved(self.samples.scan, 0.5), 2)["objects"][0]["matches"][0]["verified"])

        setter = self.node.create_client(SetParameters, "/identify/set_parameters")
        self.assertTrue(setter.wait_for_service(60))
        change = rclpy.Parameter("scale", value=1.0).to_parameter_msg()
        answer = setter.call_async(SetParameters.Request(parameters=[change]))
        self.assertIn("read-only", wait_until(answer.result).results[0].reason)
        self.assertEqual(interrupt(), 0)

    def check_frame(self, width, height, reliability):
        """An organised cloud, with NaN where the camera saw nothing."""
        link, = self.node.get_subscriptions_info_by_topic("/identify_in")
        self.assertEqual(link.qos_profile.reliability, reliability)
        scan = self.samples.scan
        frame = self.cloud(scan + [[math.nan] * 3] * (width * height - len(scan)), 1)
        frame.width, frame.height, frame.row_step = width, height, width * frame.point_step
        self.send(frame, lambda: self.reply_to(1))
        self.check_stone(1)

    def test_sensor_frame(self):
        self.bring_up("identify")
        self.check_frame(320, 240, ReliabilityPolicy.BEST_EFFORT)

    def test_reliable_frame(self):
        self.quality = QoSProfile(depth=1, reliability=ReliabilityPolicy.RELIABLE)
        self.bring_up("identify", "reliable:=true")
        self.check_frame(1280, 720, ReliabilityPolicy.RELIABLE)

    def test_unusable_parameters(self):
        for given, complaint in {"scale:=big": "`scale` must be a number, not the string `big`",
                                 "top:=2.5": "`top` must be a whole number, not the double",
                                 "top:=4294967297": "`top` must be within 32 bits",
                                 "scene:=1": "`scene` must be true or false, not the integer `1`",
                                 "frame_prefix:=7": "`frame_prefix` must be a string",
                                 "top:=1": "set the parameter `catalogue`",
                                 "catalogue:=absent.db": "absent.db"}.items():
            with self.subTest(given):
                result = subprocess.run([*RUN, "-p", given], capture_output=True, text=True, timeout=60)
                self.assertEqual(result.returncode, 1)
                self.assertIn(complaint, result.stderr)

    @unittest.skipUnless(shutil.which("colcon"), "needs colcon")
    def test_colcon_workspace(self):
        # The real manifests over the finished build, so that nothing is compiled twice.
        package = Path("workspace/src/pcl_copydetect")
        package.mkdir(parents=True)
        for manifest in ("package.xml", "colcon.pkg"):
            shutil.copy(SOURCE / manifest, package)
        (package / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 4.4)\nproject(pcl_copydetect NONE)\n"
                                                f'install(SCRIPT "{BUILD}/cmake_install.cmake")\n')
        subprocess.run(["colcon", "build"], cwd="workspace", env=WITHOUT_BUILD, check=True, stdout=subprocess.DEVNULL)
        start(self.addCleanup, "env", f"AMENT_PREFIX_PATH={WITHOUT_BUILD['AMENT_PREFIX_PATH']}",
              "bash", "-c", '. workspace/install/local_setup.bash && exec "$@"', "bash",
              "ros2", "launch", "pcl_copydetect", "identify.launch.xml", f"catalogue:={self.samples.catalogue}")
        self.connect("identify", "/camera/depth_registered/points")
        self.check_scan(1)


unittest.main()
