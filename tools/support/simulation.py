"""How often the authors' chain and the default fit recover a known mixture of directions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import matport as mp
from matport import matlab
from matport.runtime.structs import Floats, Ints
from matport.workflows.samples import accuracy, sample_mixture
from support import octave

SIZES = (1_000, 10_000)
CRITERIA = ("BIC", "ICL", "AIC", "Beta_min")
K_MAX, WPLR_WEIGHTS = 15, (1, 30)
"""The settings of the authors' demos."""
DEFAULT = "`fit_mbhc`, default"
IN_OCTAVE = """
rand('twister', stream);
[~, ic, labels] = get_HC_IC_BD(V, annihilateComp(bd_vmfmm(V, k_max)));
chosen = [];
for name = criteria
  scores = ic.(name{1});
  [~, lowest] = min(scores);
  chosen = [chosen, lowest, wplr(1:numel(scores), scores, weights)];
end
save('-v7', result, 'chosen', 'labels');
"""


class Choice(NamedTuple):
    clusters: int
    labels: Ints


def authors_choices(vectors: Floats, seed: int) -> dict[str, Choice]:
    """What each criterion chooses from the hierarchy of the authors' demo."""
    params = mp.annihilate_comp(mp.bd_vmfmm(vectors, K_MAX, seed=seed, literal=True))
    _, criteria, labels = mp.get_hc_ic_bd(vectors, params, literal=True)
    choices = {}
    for name in CRITERIA:
        scores = getattr(criteria, name)
        lowest = int(np.nanargmin(scores)) + 1
        knee = int(mp.wplr(np.arange(1, len(scores) + 1), scores, WPLR_WEIGHTS)[0])
        choices[f"{name}, minimum"] = Choice(lowest, labels[:, lowest - 1])
        choices[f"{name}, WPLR"] = Choice(knee, labels[:, knee - 1])
    return choices


def draws_from(mixture: Any, size: int, count: int) -> Iterator[tuple[int, Floats, Ints]]:
    """Each draw's seed, its directions and their true labels."""
    for seed in range(1, count + 1):
        yield seed, *sample_mixture(mixture, size, seed=seed)


def column(mixture: Any, size: int, draws: int) -> dict[str, str]:
    """For each rule, the draws in which it finds the true number, and its mean accuracy."""
    true_number = np.size(mixture["priors"])
    outcomes: dict[str, list[tuple[bool, float]]] = {}
    for seed, vectors, truth in draws_from(mixture, size, draws):
        fit = mp.fit_mbhc(vectors, seed=seed)
        choices = authors_choices(vectors, seed) | {DEFAULT: Choice(fit.n_clusters, fit.labels)}
        for rule, choice in choices.items():
            outcome = choice.clusters == true_number, accuracy(choice.labels, truth)
            outcomes.setdefault(rule, []).append(outcome)
    cells = {}
    for rule, pairs in outcomes.items():
        found, correct = zip(*pairs, strict=True)
        cells[rule] = f"{sum(found)} ({np.mean(correct):.1%})"
    return cells


def table(mixtures: list[Any], draws: int) -> Iterator[str]:
    """The study as the lines of a Markdown table."""
    columns = {
        f"{np.size(mixture['priors'])} classes, {size:,} points": column(mixture, size, draws)
        for mixture in mixtures
        for size in SIZES
    }
    yield "| Rule | " + " | ".join(columns) + " |"
    yield "|---|" + "--:|" * len(columns)
    for rule in next(iter(columns.values())):
        yield f"| {rule} | " + " | ".join(cells[rule] for cells in columns.values()) + " |"


def agrees_with_octave(vectors: Floats, seed: int, originals: Path, scratch: Path) -> bool:
    """Whether the originals make the same choices, with the same labels, on this draw."""
    result = scratch / "choices.mat"
    octave.run(
        IN_OCTAVE,
        originals,
        V=vectors,
        stream=stream(seed),
        k_max=K_MAX,
        weights=WPLR_WEIGHTS,
        criteria=list(CRITERIA),
        result=str(result),
    )
    theirs = mp.load_mat(result)
    ours = authors_choices(vectors, seed).values()
    return all(
        choice.clusters == k and np.array_equal(choice.labels, theirs.labels[:, int(k) - 1])
        for choice, k in zip(ours, theirs.chosen.ravel(), strict=True)
    )


def stream(seed: int) -> Floats:
    """The state that gives Octave the stream of `rng(seed)`."""
    return np.r_[matlab.rng(seed).get_state(legacy=False)["state"]["key"], 1.0][:, None]
