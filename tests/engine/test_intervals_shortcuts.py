"""Every shortcut of the profile and the bootstrap, against the full work."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import curve_fit

import fitscope
from fitscope.inference import bootstrap, condensed, profile
from fitscope.inference.refits import Refitter
from fitscope.optimizers.batch import descend
from fitscope.progress import unwatched

DECAY = "a*exp(-k*x) + c"
START = {"a": 3, "k": 0.7, "c": 0.5}


def decay(x, a, k, c):
    return a * np.exp(-k * x) + c


def fitted(kind, count):
    rng, x = np.random.default_rng(3), np.linspace(0, 8, count)
    curve, noise = decay(x, **START), rng.normal(0, 0.2, count)
    y, keywords = {
        "plain": (curve + noise, {}),
        "skewed": (curve + rng.exponential(0.2, count), {}),
        "sigma": (curve + noise * (1 + x), {"sigma": 0.2 * (1 + x)}),
        "bounded": (curve + noise - 0.505, {"bounds": {"c": (0, None)}}),
        "counts": (rng.poisson(10 * curve), {"weights": "poisson"}),
        "relative": (curve * (1 + noise), {"weights": "relative"}),
        "huber": (curve + 0.2 * rng.standard_t(2, count), {"loss": "huber", "loss_scale": 0.3}),
    }[kind]
    return fitscope.fit(DECAY, x, y, start=START, method="lm", check=False, **keywords)


KINDS = pytest.mark.parametrize(
    "kind", ["plain", "skewed", "sigma", "bounded", "counts", "relative", "huber"]
)


@KINDS
@pytest.mark.parametrize("count", [30, 20_000])
def test_a_refit_at_each_point_of_a_profile_gives_its_tau(kind, count):
    result = fitted(kind, count)
    found, others = result.profile("k")["k"], np.delete(result.values, 1)
    assert len(found.values) >= 11
    for value, tau, slack in [
        *((end, found.threshold, 1e-5) for end in (found.low, found.high)),
        *((v, t, 2e-3) for v, t in zip(found.values[2::3], found.taus[2::3], strict=True)),
    ]:
        rss = descend(result.problem.holding({"k": value}), others[None], tolerance=1e-15).rss[0]
        rise = max(rss - result.step.rss, 0) / result.uncertainty.variances.loss
        assert np.sqrt(rise) == pytest.approx(tau, abs=slack)


@KINDS
def test_climbing_ends_where_walking_does(kind, monkeypatch):
    result = fitted(kind, 25)
    climbed = result.profile()
    monkeypatch.setattr(profile, "climb", lambda *_: {})
    for name, walked in result.profile().items():
        ends = climbed[name].low, climbed[name].high
        assert ends == pytest.approx((walked.low, walked.high), abs=1e-4 * result.errors[name])


@KINDS
@pytest.mark.parametrize("count", [30, 1_000])
def test_quick_refits_are_within_their_precision(kind, count):
    result, rng = fitted(kind, count), np.random.default_rng(0)
    refitter = Refitter(result, 0.01)
    ys = refitter.noise.draw(refitter.noise.sizes(60, rng), rng)
    redrawn = replace(result.problem, y=ys)
    with np.errstate(all="ignore"):
        quick = refitter.refit(redrawn, refitter.scores(ys), unwatched)
    full = descend(redrawn, np.tile(result.values, (60, 1)), max_steps=2_000, tolerance=1e-15, project=True)
    misses = np.abs(quick - full.values) / list(result.errors.values())
    assert np.quantile(misses, 0.95) < 0.01 and misses.max() < 0.04


def test_quick_refits_match_curve_fit():
    result, rng = fitted("plain", 200), np.random.default_rng(0)
    refitter, x = Refitter(result, 0.01), result.problem.variables["x"]
    ys = refitter.noise.draw(np.ones((20, 1)), rng)
    quick = refitter.refit(replace(result.problem, y=ys), refitter.scores(ys), unwatched)
    theirs = [curve_fit(decay, x, y, result.values)[0] for y in ys]
    assert (np.abs(quick - theirs) < 0.01 * np.array(list(result.errors.values()))).all()


def condensed_and_whole(result, samples, monkeypatch):
    with np.errstate(all="ignore"):
        short = condensed.condensed_refits(Refitter(result, 0.01), 3_000, np.random.default_rng(1), unwatched)
    monkeypatch.setattr(bootstrap, "condensed_refits", lambda *_: None)
    return short, result.bootstrap(samples).samples


@KINDS
def test_the_condensed_bootstrap_has_the_whole_ones_distribution(kind, monkeypatch):
    short, whole = condensed_and_whole(fitted(kind, 6_000), 400, monkeypatch)
    for ours, theirs in zip(short.T, whole.values(), strict=True):
        assert stats.ks_2samp(ours, theirs).pvalue > 1e-3
        assert ours.std() == pytest.approx(theirs.std(), rel=0.12)


def test_a_lone_spike_keeps_its_lumpy_distribution(monkeypatch):
    y = np.random.default_rng(0).normal(0, 1, 6_000)
    y[17] = 3_000
    result = fitscope.fit("c + 0*x", np.arange(6_000.0), y)
    short, _ = condensed_and_whole(result, 20, monkeypatch)
    # Each time that the spike is drawn, it adds a half to the mean.
    times = np.round((short[:, 0] - result.params["c"]) / 0.5 + 1).astype(int)
    assert np.bincount(times)[:3] / 3_000 == pytest.approx(stats.poisson.pmf([0, 1, 2], 1), abs=0.03)


def test_a_far_point_passes_on_the_skew_of_the_noise(monkeypatch):
    x = np.append(np.linspace(0, 1, 6_000), 1e4)
    result = fitscope.fit("a*x + b", x, x + np.random.default_rng(0).exponential(1, len(x)))
    short, _ = condensed_and_whole(result, 20, monkeypatch)
    assert stats.skew(short[:, 0]) == pytest.approx(2, abs=0.4)


def test_a_faint_peak_gets_whole_resamples(monkeypatch):
    x = np.linspace(0, 10, 6_000)
    y = 0.3 * np.exp(-((x - 4) ** 2) / 0.1) + np.random.default_rng(0).normal(0, 1, len(x))
    result = fitscope.fit(
        "h*exp(-(x - m)^2/s)", x, y, start={"h": 0.3, "m": 4, "s": 0.1}, method="lm", check=False
    )
    assert condensed_and_whole(result, 20, monkeypatch)[0] is None


def test_a_robust_bootstrap_of_skewed_noise_is_centred_on_the_fit():
    y = np.random.default_rng(0).exponential(1, 2_000)
    result = fitscope.fit("c + 0*x", np.arange(2_000.0), y, loss="huber")
    assert result.bootstrap(400).samples["c"].mean() == pytest.approx(
        result.params["c"], abs=0.2 * result.errors["c"]
    )


@pytest.mark.parametrize("slope", [0, 2])
def test_long_data_without_noise_has_no_spread(slope):
    x = np.linspace(0, 1, 6_000)
    assert fitscope.fit("a*x + b", x, slope * x).bootstrap(20).intervals["a"] == pytest.approx((slope, slope))


@pytest.mark.parametrize("work", ["profile", "bootstrap"])
def test_slopes_too_faint_to_square_are_refused(work):
    problem = fitted("plain", 30).problem
    result = fitscope.fit(DECAY, problem.variables, 1e200 * problem.y, sigma=2e199)
    with pytest.raises(fitscope.InputError, match="another unit"):
        getattr(result, work)()
