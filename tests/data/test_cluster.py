"""Dask collections, on the local scheduler and on a real cluster of two processes."""

import os
import signal

import numpy as np
import pandas as pd
import pytest

import symlogdens as sld

distributed = pytest.importorskip("distributed")
da, dd = pytest.importorskip("dask.array"), pytest.importorskip("dask.dataframe")

ROWS = np.random.default_rng(0).gamma(2, size=(30_000, 2))
WEIGHTS = np.linspace(1, 2, len(ROWS))
FRAME = pd.DataFrame({"a": ROWS[:, 0], "note": "text", "b": ROWS[:, 1], "w": WEIGHTS})


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 60}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as client:
        yield client


def assert_same(found, expected):
    assert (found.columns, found.count, found.missing) == (expected.columns, expected.count, expected.missing)
    assert all(abs(a / b - 1) < 1e-12 for a, b in zip(found.power_sums, expected.power_sums, strict=True))
    levels = np.linspace(0, 1, 101)
    np.testing.assert_allclose(found.quantile(levels), expected.quantile(levels), rtol=1e-9)
    assert found.dim == 1 or np.array_equal(found.rows, expected.rows)


def test_arrays_and_frames_on_the_cluster(client):
    with distributed.get_task_stream(client) as stream:
        assert_same(sld.summarize(da.from_array(ROWS, chunks=(3000, 1))), sld.summarize(ROWS))
    assert sum("summarize_partition" in str(task["key"]) for task in stream.data) == 10
    frame = dd.from_pandas(FRAME, npartitions=3)
    assert_same(sld.summarize(frame, weights="w"), sld.summarize(FRAME, weights="w"))


def test_a_worker_killed_part_way(client, tmp_path):
    marker = tmp_path / "killed"

    def die_once(block, block_id=None):
        if block_id[0] == 7 and not marker.exists():
            marker.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    workers = set(client.run(os.getpid).values())
    array = da.from_array(ROWS, chunks=(2000, 2)).map_blocks(die_once, meta=ROWS[:0])
    assert_same(sld.summarize(array), sld.summarize(ROWS))
    assert int(marker.read_text()) in workers - set(client.run(os.getpid).values())


def test_weights_and_empty_partitions_on_the_local_scheduler():
    array, frame = da.from_array(ROWS[:, 0], chunks=7000), dd.from_pandas(FRAME, npartitions=3)
    for weights in (WEIGHTS, da.from_array(WEIGHTS, chunks=999)):
        assert_same(sld.summarize(array, weights=weights), sld.summarize(ROWS[:, 0], weights=WEIGHTS))
    assert_same(sld.summarize(frame.a, weights=frame.w), sld.summarize(FRAME.a, weights=WEIGHTS))
    assert_same(
        sld.summarize(frame[frame.w > 1.9], ["a", "b"]), sld.summarize(FRAME[FRAME.w > 1.9], ["a", "b"])
    )
    assert_same(sld.summarize(array[array > 5]), sld.summarize(ROWS[ROWS[:, 0] > 5, 0]))


def test_refusals():
    with pytest.raises(sld.SymlogdensError, match="transpose"):
        sld.summarize(da.ones((2, 5000)))
    with pytest.raises(sld.SymlogdensError, match="do not line up"):
        sld.summarize(da.ones(10), weights=[1, 2])
    with pytest.raises(sld.SymlogdensError, match="infinite"):
        sld.summarize(da.from_array(np.array([1, 2, np.inf]), chunks=1))
