"""What the nodes must do under either ROS. The two give their message classes the same names."""
import json
import math
import os
import signal
import struct
import subprocess
import tempfile
import time

from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from samples import COPY_SHIFT, COPY_TURN, SCAN_CENTRE, Samples, gap, moved

running = []


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        for process in running:
            assert process.poll() is None, f"{process.args} ended with {process.returncode}"
        time.sleep(0.02)
    return result


def start(add_cleanup, *command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)
    running.append(process)

    def interrupt():
        if process in running:
            running.remove(process)
        # The whole group, as a terminal does: `ros2 run` does not pass the signal on.
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)
        return process.wait(60)

    add_cleanup(interrupt)
    return interrupt


def vector(value, axes="xyz"):
    return [getattr(value, axis) for axis in axes]


class NodeChecks:
    """A TestCase adds `build`, `launch(name, *arguments)`, `open(topic, outputs)`, `stamp(seconds)` and `send`."""

    @classmethod
    def setUpClass(cls):
        work = tempfile.TemporaryDirectory()
        cls.addClassCleanup(work.cleanup)
        os.chdir(work.name)
        os.environ.update(ROS_HOME=work.name, TMPDIR=work.name)
        cls.samples = Samples(cls.build)

    def connect(self, name, points):
        self.replies, self.markers, self.frames = [], [], []
        self.open(points, [(f"/{name}/matches", String, lambda reply: self.replies.append(json.loads(reply.data))),
                           (f"/{name}/markers", MarkerArray, lambda array: self.markers.append(array.markers)),
                           ("/tf", TFMessage, lambda message: self.frames.extend(message.transforms))])
        time.sleep(1)  # for the node's side of the links

    def bring_up(self, name, *arguments):
        self.launch(name, f"catalogue:={self.samples.catalogue}", f"points:=/{name}_in", *arguments)
        self.connect(name, f"/{name}_in")

    def cloud(self, points, seconds):
        fields = [PointField(name=name, offset=4 * i, datatype=PointField.FLOAT32, count=1)
                  for i, name in enumerate("xyz")]
        message = PointCloud2(height=1, width=len(points), point_step=12, row_step=12 * len(points), fields=fields,
                              data=b"".join(struct.pack("<3f", *point) for point in points))
        message.header.frame_id, message.header.stamp = "camera", self.stamp(seconds)
        return message

    def reply_to(self, seconds):
        return next((reply for reply in self.replies if reply["stamp"] == seconds), None)

    def ask(self, points, seconds, **changes):
        message = self.cloud(points, seconds)
        for field, value in changes.items():
            setattr(message, field, value)
        self.send(message, lambda: self.reply_to(seconds))
        return wait_until(lambda: self.reply_to(seconds))

    def pose(self, child, seconds):
        frame = wait_until(lambda: [each for each in self.frames if each.header.stamp == self.stamp(seconds)])[0]
        self.assertEqual((frame.header.frame_id, frame.child_frame_id), ("camera", child))
        return vector(frame.transform.rotation, "xyzw"), vector(frame.transform.translation)

    def markers_of(self, seconds):
        clear, *rest = wait_until(lambda: [each for each in self.markers
                                           if each[0].header.stamp == self.stamp(seconds)])[0]
        self.assertEqual(clear.action, Marker.DELETEALL)
        return rest

    def check_markers(self, seconds, name, points, within):
        shape, label = self.markers_of(seconds)[:2]
        self.assertEqual((shape.type, shape.header.frame_id), (Marker.TRIANGLE_LIST, "camera"))
        self.assertEqual((label.type, label.text), (Marker.TEXT_VIEW_FACING, name))
        self.assertLess(gap(points, [vector(corner) for corner in shape.points]), within)

    def check_stone(self, seconds):
        scan = self.samples.scan
        best = self.reply_to(seconds)["objects"][0]["matches"][0]
        self.assertTrue(best["model"].endswith("stone-3.obj") and best["verified"], best)
        turn, shift = self.pose("object_0", seconds)
        self.assertLess(math.dist(shift, SCAN_CENTRE), 0.005)
        self.assertLess(gap(scan, moved(self.samples.stone, 1 / 1000, turn, shift)), 0.004)
        self.check_markers(seconds, "stone-3.obj", scan, 0.006)

    def check_scan(self, seconds):
        self.ask(self.samples.scan, seconds)
        self.check_stone(seconds)

    def test_identify(self):
        self.bring_up("identify")
        self.check_scan(1)

        scan = self.samples.scan
        self.assertIn("error", self.ask([], 2, height=0, point_step=0, fields=[]))
        self.assertEqual(self.markers_of(2), [])
        self.assertIn("error", self.ask(scan, 3, data=bytes(100)))
        self.assertIn("error", self.ask(scan, 4, fields=[]))

        # Clouds that are sent as bytes arrive far faster than they can be identified.
        burst = self.cloud(scan, 0)
        for seconds in range(101, 160):
            burst.header.stamp = self.stamp(seconds)
            self.clouds.publish(burst)
        self.check_scan(160)
        self.assertLess(len({reply["stamp"] for reply in self.replies if reply["stamp"] > 100}), 60)

    def test_identify_at_a_known_scale(self):
        self.bring_up("identify", "scale:=1000", "top:=2")
        self.check_scan(1)
        matches = self.ask(moved(self.samples.scan, 0.5), 2)["objects"][0]["matches"]
        self.assertEqual([match["verified"] for match in matches], [False, False])

    def test_follow_a_stream(self):
        self.bring_up("identify", "scene:=true", "scale:=1000")
        unmeasured = [[math.nan] * 3] * 100
        for seconds in range(1, 5):
            # Turning about the camera's axis shows the same side of the stone.
            turn = (0, 0, math.sin(0.01 * seconds), math.cos(0.01 * seconds))
            scan = moved(self.samples.scan, 1, turn)
            stone = self.ask(unmeasured + scan, seconds)["objects"][0]
            self.assertEqual((stone["id"], stone["matches"][0]["verified"]), (0, True))
            self.assertGreater(len(stone["indices"]), 0.8 * len(scan))
            self.assertGreaterEqual(min(stone["indices"]), len(unmeasured))
            self.assertLess(gap(scan, moved(self.samples.stone, 1 / 1000, *self.pose("object_0", seconds))), 0.004)

    def test_check_copies(self):
        self.bring_up("check_copies")
        copy = self.samples.copy
        match = self.ask(copy, 1)["matches"][0]
        self.assertTrue(match["model"].endswith("knot-2.stl"))
        self.assertEqual(match["verdict"], "copy")
        turn, shift = self.pose("source_0", 1)
        size = math.hypot(*(max(axis) - min(axis) for axis in zip(*copy)))
        self.assertLess(math.dist(shift, COPY_SHIFT), size / 1000)
        self.assertGreater(abs(sum(a * b for a, b in zip(turn, COPY_TURN))), math.cos(math.radians(0.5) / 2))
        self.check_markers(1, "knot-2.stl", copy, size / 50)
        self.assertIn("error", self.ask([], 2))
