import numpy as np
import pytest

from kinodyn.motion.derivatives import REACH, derivatives, differentiate

WIDTH = 0.02  # s


def fit(time, signal, queries, width=WIDTH):
    """Return the value, velocity and acceleration of one signal."""
    fits = derivatives(time, signal[:, None].copy(), np.array(queries, dtype=float), width)
    return fits[:, :, 0].T


def parabola(time):
    return 3.0 + 2.0 * time - 4.9 * time**2


def test_a_parabola_is_exact_at_uneven_times_and_at_both_ends():
    time = np.cumsum(np.random.default_rng(0).uniform(0.005, 0.015, 100))
    queries = np.linspace(time[0], time[-1], 37)
    value, velocity, acceleration = fit(time, parabola(time), queries)
    np.testing.assert_allclose(value, parabola(queries), atol=1e-7)
    np.testing.assert_allclose(velocity, 2.0 - 9.8 * queries, atol=1e-5)
    np.testing.assert_allclose(acceleration, -9.8, atol=1e-3)


@pytest.mark.parametrize("rate", [120.0, 1000.0])
@pytest.mark.parametrize("frequency", [1.0, 8.0])
def test_a_sines_acceleration_is_the_gaussian_smoothed_one_at_any_rate(rate, frequency):
    time = np.arange(0.0, 2.0, 1.0 / rate)
    queries = np.linspace(0.5, 1.5, 41)
    pulsatance = 2.0 * np.pi * frequency
    _, _, acceleration = fit(time, np.sin(pulsatance * time), queries)
    gain = np.exp(-0.5 * (pulsatance * WIDTH) ** 2)
    # Cutting off the Gaussian's tails lets slightly more through.
    np.testing.assert_allclose(-acceleration / pulsatance**2, gain * np.sin(pulsatance * queries), atol=0.04)


def test_the_window_widens_over_sparse_samples():
    time = np.arange(10) / 10.0
    _, _, acceleration = fit(time, parabola(time), [0.0, 0.43, 0.9], width=0.005)
    np.testing.assert_allclose(acceleration, -9.8, atol=1e-2)


def test_two_samples_give_their_slope():
    time = np.array([0.0, 0.01])
    _, velocity, acceleration = fit(time, 2.0 * time, [0.005])
    assert velocity == pytest.approx(2.0, abs=1e-3)
    assert acceleration == pytest.approx(0.0, abs=1e-3)


def test_a_sample_enters_the_window_without_a_jump():
    time = np.arange(100) / 100.0
    spike = 1.0 * (time == 0.5)
    entry = 0.5 - REACH * WIDTH
    _, _, acceleration = fit(time, spike, [entry - 1e-7, entry + 1e-7])
    assert acceleration[0] == 0.0
    assert abs(acceleration[1]) < 1e-2


def test_noise_at_the_last_sample_is_calmer_than_with_a_free_cubic():
    time = np.arange(30) / 100.0
    noise = np.random.default_rng(0).normal(size=(len(time), 200))
    acceleration = derivatives(time, noise, time[-1:], WIDTH)[0, 2]
    lag = time - time[-1]
    window = np.maximum(np.exp(-0.5 * (lag / WIDTH) ** 2) - np.exp(-0.5 * REACH**2), 0.0)
    free_cubic = np.polynomial.polynomial.polyfit(lag, noise, 3, w=np.sqrt(window))
    assert acceleration.std() < 0.95 * (2.0 * free_cubic[2]).std()


def test_a_constant_far_from_zero_has_exactly_no_acceleration():
    time = np.arange(50) / 100.0
    value, _, acceleration = fit(time, np.full(len(time), 1e9), time)
    assert (value == 1e9).all()
    assert not acceleration.any()


def test_a_narrower_output_gets_the_first_signals():
    time = np.arange(50) / 100.0
    samples = np.random.default_rng(0).normal(size=(len(time), 5))
    first_two = np.full((3, 2), np.nan)
    differentiate(time, samples, time[20], WIDTH, first_two)
    np.testing.assert_allclose(first_two, derivatives(time, samples, time, WIDTH)[20, :, :2])
