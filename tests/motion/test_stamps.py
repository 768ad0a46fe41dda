"""Instants of capture, from stamps that were taken on arrival."""

import numpy as np
import pytest

from kinodyn.motion.faults.fault import reached
from kinodyn.motion.stamps import CaptureClock, capture_times
from kinodyn.synthetic.live_capture import in_bursts

RATE = 120.0
OPENING = 180  # frames


def circling(time, speed=1.0):
    """Eight points that go round at about `speed` m/s."""
    angles = 4.0 * time[:, None] + np.arange(8)
    return speed / 4.0 * np.stack([np.cos(angles), np.sin(angles), np.sin(2.0 * angles) / 4.0], axis=2)


def in_ns(stamps):
    return np.rint(stamps * 1e9).astype(np.int64)


def live_times(stamps, points):
    clock = CaptureClock(stamps[:OPENING], points[:OPENING])
    later = [clock.advance(stamp, each) for stamp, each in zip(stamps[OPENING:], points[OPENING:], strict=True)]
    return np.append(clock.opening, later), clock


def with_hiccups(time):
    stamps = time + np.random.default_rng(1).exponential(0.001, len(time))
    for start in (0.7, 3.0):
        stamps[(stamps > start) & (stamps < start + 0.2)] = start + 0.2
    return np.maximum.accumulate(stamps)


ARRIVALS = {
    "rounded to ms": lambda time: np.round(time, 3),
    "jitter": lambda time: np.maximum.accumulate(time + np.random.default_rng(0).exponential(0.002, len(time))),
    "bursts": lambda time: in_bursts(time, 0.033),
    "bursts with one stamp": lambda time: np.ceil(time / 0.05) * 0.05,
    "hiccups": with_hiccups,
}


@pytest.mark.parametrize("arrive", ARRIVALS.values(), ids=ARRIVALS)
@pytest.mark.parametrize("loses_frames", [False, True])
def test_late_frames_get_the_intervals_at_which_they_were_captured(arrive, loses_frames):
    time = np.arange(800) / RATE
    if loses_frames:
        time = np.delete(time, [50, 121, 122, 300, 455, 456, 457, 700])
    stamps = arrive(time)
    live, clock = live_times(stamps, circling(time))
    whole, doubts = capture_times(in_ns(stamps), circling(time))
    for found in (live, whole):
        np.testing.assert_allclose(np.diff(found), np.diff(time), rtol=0.003)
    assert np.abs(live - time).max() < 0.002
    assert clock.lost == 5 * loses_frames
    assert not doubts and not clock.doubts


def test_true_stamps_are_left_as_they_are_even_if_they_are_irregular():
    regular = np.delete(np.arange(400) / RATE, [20, 250])
    irregular = np.cumsum(np.random.default_rng(0).uniform(0.006, 0.012, 400))
    for time in (regular, irregular):
        np.testing.assert_array_equal(live_times(time, circling(time))[0], time)


def test_the_grid_follows_a_clock_whose_rate_changes_without_a_step():
    time = np.arange(7200) / RATE
    on_the_senders_clock = time + 0.001 * np.maximum(time - 2.0, 0.0)
    found, _ = live_times(in_bursts(on_the_senders_clock, 0.033), circling(time))
    assert np.abs(found - on_the_senders_clock).max() < 0.005
    assert np.abs(np.diff(found, 2)).max() < 1e-4 / RATE


def test_a_period_that_losses_in_a_still_start_lengthened_is_put_right():
    time = np.arange(900) / RATE
    time = time[(time > 1.5) | (np.arange(900) % 30 != 5)]
    points = circling(np.maximum(time - 1.6, 0.0))
    _, clock = live_times(in_bursts(time, 0.033), points)
    assert clock.period == pytest.approx(1.0 / RATE, rel=0.005)


def test_after_many_such_losses_another_grid_takes_over():
    time = np.arange(3000) / RATE
    time = time[(time > 18.0) | (np.arange(3000) % 10 != 5)]
    found, _ = capture_times(in_ns(in_bursts(time, 0.033)), circling(np.maximum(time - 18.1, 0.0)))
    np.testing.assert_allclose(np.diff(found[-500:]), 1.0 / RATE, rtol=0.005)


def test_a_slow_camera_s_true_stamps_are_kept_though_its_joints_are_noisy():
    rng = np.random.default_rng(0)
    time = np.cumsum(rng.uniform(0.025, 0.05, 400))
    found, clock = live_times(time, circling(time) + rng.normal(0.0, 0.004, (400, 8, 3)))
    np.testing.assert_array_equal(found, time)
    assert not clock.doubts


def test_a_tenth_of_the_frames_lost_under_jitter_is_counted_rightly():
    rng = np.random.default_rng(0)
    time = np.arange(800)[rng.random(800) > 0.1] / RATE
    found, doubts = capture_times(in_ns(time + rng.uniform(0.0, 0.4 / RATE, len(time))), circling(time))
    np.testing.assert_allclose(np.diff(found), np.diff(time), rtol=0.003)
    assert not doubts


@pytest.mark.parametrize("rate_of_the_timer", [70.0, 110.0])
def test_a_capture_that_is_polled_by_a_slower_timer_is_doubted(rate_of_the_timer):
    polled = np.arange(600) / rate_of_the_timer
    captured = np.floor(polled * RATE) / RATE
    stamps = polled + np.random.default_rng(0).uniform(0.0, 3e-4, len(polled))
    found, clock = live_times(stamps, circling(captured))
    assert np.mean([clock.is_doubted(instant) for instant in found]) > 0.95


def test_a_rate_that_doubles_ends_the_grid_at_once_and_a_recording_gets_two():
    time = np.append(np.arange(0, 480, 2), np.arange(480, 960)) / RATE
    stamps = time + np.random.default_rng(0).uniform(0.0, 0.001, len(time))
    points = circling(time)
    clock = CaptureClock(stamps[:OPENING], points[:OPENING])
    for frame in range(OPENING, 260):
        if (instant := clock.advance(stamps[frame], points[frame])) is None:
            break
        assert clock.is_doubted(instant) == (frame > 240)
    assert instant is None

    found, doubts = capture_times(in_ns(stamps), points)
    is_trusted = ~reached(doubts, np.maximum.accumulate(found), repaired=False)
    assert is_trusted.mean() > 0.8
    np.testing.assert_allclose(found[is_trusted], time[is_trusted], atol=0.002)


def test_a_pause_in_a_recording_stays():
    time = np.append(np.arange(200), np.arange(500, 700)) / RATE
    found, _ = capture_times(in_ns(in_bursts(time, 0.033)), circling(time))
    np.testing.assert_allclose(found, time, atol=0.002)
