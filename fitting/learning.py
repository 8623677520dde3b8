"""How much `learn_convention` gains from 50 marks, on talkers other than those marked."""

import pandas as pd

from graphphon.landmarks.convention import adjusted, learn_convention

N_MARKS, DRAWS = 50, 20
# How much later a simulated laboratory marks the vowel's onset, given the lag, in seconds.
CONVENTIONS = {
    "6 ms later": lambda lag: 0.006 + 0 * lag,
    "15% of VOT later": lambda lag: 0.15 * lag,
}


def simulated_conventions(results, rng):
    """Return the share of each simulated difference that learning removes."""
    shares = {}
    for test in ("TIMIT", "Laboratory"):
        found = results[(results.test == test) & (results.voicing > results.burst)]
        for name, later in CONVENTIONS.items():
            marks = found.assign(
                marked_onset=found.marked_onset + later(found.marked_onset - found.marked_burst)
            )
            left = []
            for before, after in _trials(marks, rng):
                difference = later(_vot(before))
                left.append(
                    (_vot(before) + difference - _vot(after)).abs().sum() / difference.sum()
                )
            shares[test, name] = 1 - sum(left) / len(left)
    return pd.Series(shares).round(3)


def real_marks(results, rng):
    """Return the share of VOTs that are over 5 ms off, before and after learning."""

    def share_wrong(rows):
        return 1 - ((_vot(rows) - (rows.marked_onset - rows.marked_burst)).abs() <= 0.005).mean()

    shares = [(share_wrong(before), share_wrong(after)) for before, after in _trials(results, rng)]
    return pd.DataFrame(shares, columns=["before", "after"]).mean().round(3)


def _trials(results, rng):
    """Yield the stops of half of the talkers, before and after learning from the other half."""
    talkers = results.talker.unique()
    for _ in range(DRAWS):
        is_marked = results.talker.isin(rng.permutation(talkers)[: len(talkers) // 2])
        taught = results[is_marked].dropna(subset="burst").sample(N_MARKS, random_state=rng)
        marks = pd.DataFrame({"burst": taught.marked_burst, "voicing": taught.marked_onset})
        convention = learn_convention(taught, marks).convention
        yield results[~is_marked], adjusted(results[~is_marked], convention or {})


def _vot(rows):
    return rows.voicing - rows.burst
