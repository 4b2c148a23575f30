"""The t values against outside code, and files of traces."""

import resource
import tracemalloc

import h5py
import numpy as np
import pytest
import trsfile
from scipy import stats
from trsfile.parametermap import TraceParameterMap, TraceSetParameterMap
from trsfile.traceparameter import ShortArrayParameter, StringParameter

from host import InputError
from host.leakage import assess_file
from host.leakage.statistics import FALSE_ALARM, threshold
from host.leakage.trace_files import saving

SET_PARAMETERS = trsfile.Header.TRACE_SET_PARAMETERS


def made_up(count=3000, samples=12, offset=0.0):
    """Sample 3 leaks at first order, and sample 7 at second."""
    random = np.random.default_rng(count)
    fixed, traces = random.random(count) < 0.4, random.gamma(4, size=(count, samples))
    traces[fixed, 3] += 1.5
    traces[fixed, 7] = 4 + 2 * (traces[fixed, 7] - 4)
    return traces + offset, fixed


def welch(traces, fixed, order):
    classes = traces[fixed], traces[~fixed]
    if order == 2:
        classes = [(each - each.mean(axis=0)) ** 2 for each in classes]
    if order == 3:
        classes = [stats.zscore(each) ** 3 for each in classes]
    return stats.ttest_ind(*classes, equal_var=False).statistic


def saved(folder, **arrays):
    np.savez(folder / "made.npz", **arrays)
    return folder / "made.npz"


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("order, leaking", [(1, [3]), (2, [7]), (3, [])])
def test_t_is_scipys_even_far_from_zero(tmp_path, order, leaking, offset):
    traces, fixed = made_up(offset=offset)
    test = assess_file(saved(tmp_path, traces=traces, fixed=fixed), order)
    expected = welch(traces - offset, fixed, order)
    assert test.t == pytest.approx(expected, abs=1e-4 if offset else 1e-10)
    assert (test.leaking, test.traces, test.samples) == (leaking, 3000, 12)
    assert test.curve[-1] == (3000, test.max_t) and test.max_t == max(map(abs, test.t))


def test_second_order_is_scalibs(tmp_path):
    # The `dev` extra has it only where it has wheels.
    metrics = pytest.importorskip("scalib.metrics")
    traces, fixed = made_up(20_000)
    traces = (100 * traces).astype(np.int16)
    theirs = metrics.Ttest(d=2)
    theirs.fit_u(traces, (~fixed).astype(np.uint16))
    ours = assess_file(saved(tmp_path, traces=traces, fixed=fixed), 2)
    # SCALib divides by n where SciPy divides by n - 1.
    assert ours.t == pytest.approx(theirs.get_ttest()[1], rel=2e-4)


@pytest.mark.parametrize("samples", [1, 25, 10**6])
@pytest.mark.parametrize("smaller_class", [25, 500, 10**6])
def test_threshold_shares_one_false_alarm_among_the_samples(samples, smaller_class):
    exact = stats.t.isf(FALSE_ALARM / samples / 2, smaller_class - 1)
    assert threshold(samples, smaller_class) == pytest.approx(max(exact, 4.5), rel=0.01)


def test_constant_samples_give_no_nan_and_no_infinity(cli, tmp_path):
    fixed = np.arange(100) % 3 == 0
    traces = np.column_stack([np.full(100, 0.1), 0.1 * fixed])
    path = saved(tmp_path, traces=traces, fixed=fixed)
    assert cli("leakage", "--from", path, "--json").json["t"] == pytest.approx([0, 1e9])
    assert cli("leakage", "--from", path, "--order", 2, "--json").json["t"] == [0, 0]


@pytest.mark.parametrize("offset, has_verdict", [(20, False), (3.3, False), (0, True)])
def test_traces_that_are_clipped_flat_get_no_verdict(tmp_path, offset, has_verdict):
    random = np.random.default_rng(0)
    traces = np.clip(random.normal(offset, size=(2000, 9)), -0.5, 0.5)
    traces[:, 4] = 0.5
    test = assess_file(saved(tmp_path, traces=traces, fixed=random.random(2000) < 0.5))
    assert test.leaks is (False if has_verdict else None)
    assert "clipped" in (test.notes[-1] if has_verdict else test.verdict)


def test_long_traces_are_tested_in_several_passes_with_the_same_result(tmp_path, monkeypatch):
    path = saved(tmp_path, **dict(zip(("traces", "fixed"), made_up())))
    whole = assess_file(path)
    monkeypatch.setattr("host.leakage.captured._SAMPLES_IN_A_PASS", 5)
    parted = assess_file(path)
    assert parted.t == pytest.approx(whole.t) and parted.leaking == whole.leaking == [3]
    assert np.allclose(parted.curve, whole.curve) and parted.threshold == whole.threshold


@pytest.mark.parametrize("suffix", [".npz", ".h5", ".trs"])
def test_a_full_disk_is_an_error_and_keeps_the_earlier_file(tmp_path, suffix):
    path = tmp_path / "disk" / f"traces{suffix}"
    rows = {"traces": np.ones((100, 100), np.float32), "fixed": np.arange(100) % 2 == 0}
    with saving(path, force=False) as write:
        write(rows)
    earlier, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, limits[1]))
    try:
        with pytest.raises(InputError, match="Cannot write"), saving(path, force=False) as write:
            for _ in range(10):
                write(rows)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == earlier and list(path.parent.iterdir()) == [path]


def test_a_leak_in_one_half_only_is_not_confirmed(tmp_path):
    traces, fixed = made_up()
    traces[fixed, 3] -= 1.5
    traces[np.flatnonzero(fixed)[::2], 5] += 3
    test = assess_file(saved(tmp_path, traces=traces, fixed=fixed))
    assert test.max_t > test.threshold and not test.leaks
    assert "does not confirm" in test.verdict


def test_files_as_people_save_them_give_the_same_t(tmp_path):
    traces, fixed = made_up(400)
    traces = (traces * 8).astype(np.uint8)
    np.savez_compressed(tmp_path / "a.NPZ.npz", Traces=traces.astype(">f4"), FIXED=fixed[:, None])
    np.savez(tmp_path / "b.npz", traces=np.asfortranarray(traces), fixed=1.0 * fixed, more=[1])
    with h5py.File(tmp_path / "c.HDF5", "w") as file:
        file.create_dataset("traces", data=traces, compression="gzip")
        file["fixed"] = fixed.astype(np.int8)
    with trsfile.open(str(tmp_path / "d.trs"), "w") as file:
        for row, label in zip(traces, fixed):
            parameters = TraceParameterMap({"TVLA:SET_INDEX": ShortArrayParameter([int(label)])})
            file.append(trsfile.Trace(trsfile.SampleCoding.SHORT, row, parameters))
    with h5py.File(tmp_path / "e.h5", "w") as file:
        file["run 1/Traces"], file["run 1/labels/fixed"] = traces, fixed
    sets = TraceSetParameterMap({"TVLA:SET0": StringParameter("Fixed key")})
    with trsfile.open(str(tmp_path / "f.trs"), "w", headers={SET_PARAMETERS: sets}) as file:
        for row, label in zip(traces, ~fixed):
            parameters = TraceParameterMap({"TVLA:SET_INDEX": ShortArrayParameter([int(label)])})
            file.append(trsfile.Trace(trsfile.SampleCoding.SHORT, row, parameters))
    for name in ("a.NPZ.npz", "b.npz", "c.HDF5", "d.trs", "e.h5", "f.trs"):
        assert assess_file(tmp_path / name).t == pytest.approx(welch(1.0 * traces, fixed, 1)), name


def test_sorted_classes_are_tested_with_a_warning(tmp_path):
    traces, fixed = made_up()
    order = np.argsort(fixed)
    test = assess_file(saved(tmp_path, traces=traces[order], fixed=fixed[order]))
    assert test.leaking == [3] and "not interleaved" in test.notes[-1]
    assert len(assess_file(saved(tmp_path, traces=traces, fixed=fixed)).notes) == 1


def test_memory_does_not_grow_with_the_file(tmp_path):
    def peak(count):
        traces = np.random.default_rng(0).integers(100, size=(count, 200), dtype=np.int16)
        path = saved(tmp_path, traces=traces, fixed=traces[:, 0] < 50)
        tracemalloc.start()
        assess_file(path)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(100_000) < 1.2 * peak(20_000)


TRACES, FIXED = made_up(40)


@pytest.mark.parametrize(
    "arrays, cause",
    [
        ({"traces": TRACES, "fixed": FIXED[:-1]}, "40 traces, but 39 labels"),
        ({"traces": TRACES.T, "fixed": FIXED}, "transpose"),
        ({"traces": TRACES, "labels": FIXED}, "no `fixed`, but traces, labels"),
        ({"traces": TRACES, "fixed": FIXED + 1}, "is 2"),
        ({"traces": TRACES, "fixed": FIXED.astype(str)}, "one boolean a trace"),
        ({"traces": TRACES, "fixed": True}, "one boolean a trace"),
        ({"traces": TRACES, "fixed": FIXED | True}, "40 fixed traces and 0 random"),
        ({"traces": TRACES[:0], "fixed": FIXED[:0]}, "0 fixed traces"),
        ({"traces": TRACES[:, 0], "fixed": FIXED}, "one row a trace"),
        ({"traces": TRACES.astype(object), "fixed": FIXED}, "real numbers"),
        ({"traces": np.where(np.eye(40, 12, -9), np.nan, TRACES), "fixed": FIXED}, "Trace 9 has"),
    ],
)
def test_traces_and_labels_that_do_not_match_are_refused(cli, tmp_path, arrays, cause):
    outcome = cli("leakage", "--from", saved(tmp_path, **arrays))
    assert outcome.status == 2 and cause in outcome.err


@pytest.mark.parametrize("suffix", [".npz", ".h5", ".trs"])
def test_saved_traces_give_the_same_test_and_cut_files_an_error(cli, tmp_path, suffix):
    path = tmp_path / f"new folder/traces{suffix}"
    first = cli("leakage", "sha3-256", "--traces", 300, "--noise", 9, "--save", path, "--json").json
    again = cli("leakage", "--from", path, "--json").json
    assert again["t"] == pytest.approx(first["t"]) and again["threshold"] == first["threshold"]
    assert [each.name for each in path.parent.iterdir()] == [path.name]

    whole = path.read_bytes()
    for cut in (whole[: len(whole) // 2], whole[:9], b"a, b\n1, 2\n"):
        path.write_bytes(cut)
        outcome = cli("leakage", "--from", path)
        assert outcome.status == 2 and "is damaged" in outcome.err
    assert cli("leakage", "sha3-256", "--save", path).status == 2
    assert path.read_bytes() == cut
