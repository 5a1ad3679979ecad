import numpy as np
import pytest
from helpers import MIXTURE

import matport as mp
from matport.workflows.samples import accuracy, sample_mixture


def test_draws_from_a_saved_struct_have_its_weights_means_and_concentrations(tmp_path):
    mp.save_mat(tmp_path / "m.mat", mixture=MIXTURE)
    vectors, labels = sample_mixture(mp.load_mat(tmp_path / "m.mat").mixture, 30_000, seed=1)
    assert np.array_equal(vectors, sample_mixture(MIXTURE, 30_000, seed=1)[0])
    fitted = mp.bd_vmfmm(vectors, 3, labels)
    assert np.allclose(fitted.weight, MIXTURE["priors"], atol=0.01)
    assert np.allclose(fitted.source.mu, MIXTURE["centers"], atol=0.01)
    assert np.allclose(fitted.source.kappa, MIXTURE["kappas"], rtol=0.05)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"kappas": [1, 0, 1]}, r"kappas\(2\) is 0"),
        ({"priors": [1, -1, 1]}, "priors cannot be negative"),
        ({"centers": np.zeros((3, 3))}, "no direction"),
        ({"centers": np.ones((3, 2))}, "K x 3"),
    ],
)
def test_a_bad_mixture_is_refused_by_field(change, cause):
    with pytest.raises(mp.MatportError, match=cause):
        sample_mixture(MIXTURE | change, 10)


def test_accuracy_pairs_clusters_with_groups_one_to_one():
    assert accuracy([2, 2, 1, 1], [["a"], ["a"], ["b"], ["b"]]) == 1
    assert accuracy([1, 2, 3, 3], [1, 1, 2, 2]) == 0.75
    for labels, truth in ([1, 2], [1, 2, 3]), (np.ones(4), np.ones((2, 2))), ([], []):
        with pytest.raises(mp.MatportError, match="one entry for each row"):
            accuracy(labels, truth)
