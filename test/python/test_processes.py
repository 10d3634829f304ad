"""Threads, signals and forks."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pcl_copydetect as cd
import pytest
from formats import write_gltf

# Only for a test that would otherwise hang.
PATIENCE = 300


def test_other_threads_run_during_a_call(stone, models):
    knot, ticks, finished = cd.read(models / "knot-1.stl"), [], threading.Event()

    def tick():
        while not finished.wait(0.001):
            ticks.append(None)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(PATIENCE)  # so that the GIL changes hands only when it is released
    threading.Thread(target=tick).start()
    try:
        before = len(ticks)
        cd._core.compare(b"", stone, b"", knot)  # NumPy releases it too, so the checks must stay out of this
        assert len(ticks) > before
    finally:
        finished.set()
        sys.setswitchinterval(interval)


def test_threads_share_a_catalogue(models, tmp_path):
    catalogue, files = cd.Catalogue(tmp_path / "shared.db"), sorted(models.glob("stone-*"))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda file: catalogue.add(file.name, file), files))
        assert [hits[0].model for hits in pool.map(catalogue.search, files)] == [file.name for file in files]


def test_a_thread_limit_holds_for_its_block(models):
    script = """
import os, sys, pcl_copydetect as cd
before = len(os.listdir("/proc/self/task"))
with cd.thread_limit(1):
    cd.read(sys.argv[1])
print(len(os.listdir("/proc/self/task")) - before)
cd.read(sys.argv[1])
print(len(os.listdir("/proc/self/task")) - before)
"""
    command = [sys.executable, "-c", script, models / "stone-1.ply"]
    assert subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "3"}).split() == [b"0", b"2"]


def test_ctrl_c_cancels_a_long_call():
    random = np.random.default_rng(1)
    source, target = random.random((2, 20_000, 3))
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt) as raised:
        cd.cpd(source, target, model="nonrigid", beta=0.2, iterations=10**6)
    # Had the call run to its end, the interrupt would have come after it.
    assert "_core.cpd(" in str(raised.traceback[-1].statement)


def test_what_a_listener_raises_cancels_the_call(models):
    catalogue, steps = cd.Catalogue(), []
    for file in models.glob("stone-[12].ply"):
        catalogue.add(file.name, file)

    def give_up(done, total):
        steps.append((done, total))
        raise TimeoutError

    with pytest.raises(TimeoutError):
        catalogue.train(give_up)
    assert len(steps) == 1 and steps[0][0] < steps[0][1]
    catalogue.train(lambda *step: steps.append(step))
    assert steps[-1][0] == steps[-1][1]


def test_python_exits_while_a_daemon_thread_is_in_a_call(models):
    script = """
import sys, threading, pcl_copydetect as cd
began = threading.Event()
def work():
    while True:
        cd.read(sys.argv[1])
        began.set()
threading.Thread(target=work, daemon=True).start()
began.wait()
"""
    subprocess.run([sys.executable, "-c", script, models / "stone-1.ply"], check=True, timeout=PATIENCE)


def best_for(catalogue, file):
    return catalogue.search(file)[0]


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_workers_go_on_from_a_parent_that_has_worked(method, stone, tmp_path):
    catalogue, file = cd.Catalogue(tmp_path / "stones.db"), write_gltf(tmp_path / "stone.gltf", stone)
    catalogue.add("stone", file)  # which starts OpenMP's threads and a reader program
    with multiprocessing.get_context(method).Pool(2) as pool:
        hits = pool.starmap_async(best_for, [(catalogue, file)] * 2).get(PATIENCE)
    assert [hit.to_dict() for hit in hits] == [best_for(catalogue, file).to_dict()] * 2


@pytest.mark.parametrize("in_memory", [False, True])
@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_a_child_uses_the_catalogue_that_it_inherits(in_memory, stone, models, tmp_path):
    catalogue = cd.Catalogue(None if in_memory else tmp_path / "stones.db")
    catalogue.add("first", stone)

    def in_child():
        assert catalogue.search(stone)[0].model == "first"
        catalogue.add("second", models / "stone-2.ply")

    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    child.start()
    child.join(PATIENCE)
    assert child.exitcode == 0
    assert list(catalogue) == (["first"] if in_memory else ["first", "second"])
