"""The quirks that the von Mises-Fisher ports keep, and the deviations that they make."""

import numpy as np
import pytest
from helpers import exact_kappa, exact_llh, golden, planes, with_steps
from scipy.special import softmax

import matport as mp
from matport import DeviationWarning, MatportError
from matport.regression.suite.problems import direction_problem, ic_inputs
from matport.runtime.calls import collecting_deviations
from matport.runtime.draws import labelled, von_mises_fisher
from matport.runtime.repair import KAPPA_MAX, KAPPA_MIN, KAPPA_OVERFLOW, KAPPA_UNRESOLVED, Repair
from matport.workflows.samples import accuracy


def deviating(port, *inputs, **options):
    with pytest.warns(DeviationWarning, match="the original would have") as caught:
        result = port(*inputs, **options)
    assert [warning.filename for warning in caught] == [__file__]
    return result


def mixture(kappa=(10, 40, 25, 70), n=30):
    return direction_problem(np.random.default_rng(0), [n] * len(kappa), kappa)


def test_one_based_cluster_numbering_out():
    vectors, params = mixture()
    _, _, labels = mp.get_hc_ic_bd(vectors, params)
    assert [set(column) for column in labels.T] == [set(range(1, k + 1)) for k in (1, 2, 3, 4)]
    assert set(mp.kmeanspp(vectors.T, 3, seed=1)[0]) == {1, 2, 3}
    assert set(mp.bd_vmfmm(vectors, 2, seed=1).label) == {1, 2}
    assert mp.wplr([7, 8, 9, 10], [9, 1, 1, 1])[0] == 2


def test_one_based_cluster_numbering_in():
    vectors, param, _, _ = ic_inputs(*mixture())
    cp = np.tile([0.7, 0.1, 0.1, 0.1], (120, 1))
    assert pytest.approx(120 * np.log(0.70001)) == mp.ic_values(vectors, param, [1] * 120, cp).EME
    with pytest.raises(MatportError, match="1-based"):
        mp.ic_values(vectors, param, [0] * 120, cp)


@pytest.mark.parametrize("kappa", [900, 50_000])
def test_contract_2_high_concentration_agrees_with_mpmath(kappa):
    vectors, params = mixture([kappa, 1.2 * kappa, 20])
    levels, allIC, labels = deviating(mp.get_hc_ic_bd, vectors, params)
    for k, level in enumerate(levels, 1):
        length = np.linalg.norm(level.exp_params, axis=1)
        kappas = np.array([exact_kappa(D) for D in length])
        llh = exact_llh(vectors, level.exp_params / length[:, None], kappas, level.weight)
        assert allIC.BIC[k - 1] == pytest.approx(-2 * llh + (5 * k - 1) * np.log(90), rel=1e-8)
    assert levels[2].src_params.kappa == pytest.approx(params["source"]["kappa"], rel=1e-8)
    assert np.array_equal(labels[:, 2:], params["label"])
    assert all(np.isfinite(values).all() for values in vars(allIC).values())

    inputs = ic_inputs(vectors, params)
    assert deviating(mp.ic_values, *inputs).llh == pytest.approx(
        exact_llh(vectors, **inputs[1]), rel=1e-8
    )


@pytest.mark.parametrize("kappa", [900, 50_000])
def test_contract_2_literal_gives_the_originals_nan(kappa):
    vectors, truth = planes([kappa] * 3)
    params = mp.bd_vmfmm(vectors, 3, truth, literal=True)
    assert np.isnan(params.source.kappa).all() and set(params.label) == {1}
    assert np.isnan(mp.get_hc_ic_bd(vectors, params, literal=True)[1].BIC).all()
    assert mp.ic_values(*ic_inputs(*mixture([kappa] * 2)), literal=True).llh == -np.inf


@pytest.mark.parametrize("kappa", [900, 50_000])
def test_contract_2_em_at_high_concentration_agrees_with_mpmath(kappa):
    vectors, truth = planes([kappa] * 3)
    params = deviating(mp.bd_vmfmm, vectors, 3, truth)
    lengths = [np.linalg.norm(vectors[truth == k].mean(axis=0)) for k in (1, 2, 3)]
    assert params.source.kappa == pytest.approx([exact_kappa(D) for D in lengths], rel=1e-8)
    assert np.array_equal(params.label, truth)


def test_contract_2_one_hot_memberships_have_no_entropy():
    vectors, params = golden("get_HC_IC_BD-zero_membership_nan").inputs
    assert deviating(mp.get_hc_ic_bd, vectors, params)[1].tE.tolist() == [0, 0, 0, 0]
    assert np.isnan(mp.get_hc_ic_bd(vectors, params, literal=True)[1].tE[1:]).all()
    params.cp[:10] = [0.5, 0.5, 0, 0]
    assert deviating(mp.get_hc_ic_bd, vectors, params)[1].tE[3] == 10


def test_contract_2_a_likelihood_that_underflows():
    vectors, params = mixture([600])
    vectors[0] *= -1
    inputs = ic_inputs(vectors, params)
    assert deviating(mp.ic_values, *inputs).llh == pytest.approx(
        exact_llh(vectors, **inputs[1]), rel=1e-8
    )
    assert mp.ic_values(*inputs, literal=True).llh == -np.inf


def test_identical_directions_get_the_largest_concentration():
    params = deviating(mp.bd_vmfmm, np.repeat(np.eye(3), 10, axis=0), 3, seed=1)
    assert params.source.kappa == pytest.approx([KAPPA_MAX] * 3)
    assert accuracy(params.label, np.repeat([1, 2, 3], 10)) == 1


def test_a_lone_point_does_not_get_the_largest_concentration():
    vectors = np.r_[planes([50] * 3)[0][:200], [[-0.6, -0.8, 0]]]
    params = deviating(mp.bd_vmfmm, vectors, 2, [1] * 200 + [2])
    assert params.source.kappa[1] == pytest.approx(KAPPA_UNRESOLVED)


def test_rounded_coordinates_bound_the_concentration():
    vectors, truth = planes([1e6] * 3)
    assert deviating(mp.bd_vmfmm, vectors.round(2), 3, truth).source.kappa.max() < 2000


def test_one_long_row_does_not_bound_the_concentration():
    vectors, truth = planes([20_000] * 3)
    vectors[0] *= 1.005
    assert deviating(mp.bd_vmfmm, vectors, 3, truth).source.kappa.min() > 15_000


def test_a_component_with_no_mean_direction_gets_the_smallest_concentration():
    params = deviating(mp.bd_vmfmm, np.r_[np.eye(3), -np.eye(3)], 1)
    assert params.source.kappa == pytest.approx([KAPPA_MIN], rel=1e-4)


def test_a_component_that_loses_every_point_keeps_its_place_with_no_weight():
    vectors = np.repeat([[1.0, 0, 0], [0, 1, 0]], 20, axis=0)
    start = np.r_[[1] * 19, 3, [2] * 19, 3]
    params = deviating(mp.bd_vmfmm, vectors, 3, start)
    assert np.isfinite(params.natural).all() and params.weight[2] < 1e-9
    assert len(mp.annihilate_comp(params).weight) == 2


def test_a_component_with_no_membership_at_all_keeps_its_last_mean():
    with collecting_deviations() as noted:
        kept = Repair(literal=False).after_m_step(np.full(3, np.nan), 0, np.array([0.3, 0, 0.4]))
    assert kept.tolist() == [0.3, 0, 0.4] and noted == {"a component lost all its points (0/0)"}


def log_densities(vectors, source):
    """N x k, by a formula that holds for large concentrations."""
    return np.log(source.kappa / (2 * np.pi)) + source.kappa * (vectors @ source.mu.T - 1)


def test_a_repaired_component_competes_fairly_with_one_that_needs_no_repair():
    rng = np.random.default_rng(0)
    vectors, start = labelled(
        [
            von_mises_fisher(rng, 600, mu, kappa)
            for mu, kappa in (([0, 0, 1], 300), ([0.1, 0, 1], 2000))
        ]
    )
    steps, trees = [], []
    params = deviating(mp.bd_vmfmm, vectors, 2, start, callback=steps.append)
    assert all(step.source.kappa[0] < KAPPA_OVERFLOW < step.source.kappa[1] for step in steps)
    joint = np.log(steps[-2].weight) + log_densities(vectors, steps[-2].source)
    assert params.cp == pytest.approx(softmax(joint, axis=1), abs=1e-9)

    _, _, labels = deviating(mp.get_hc_ic_bd, vectors, params, callback=trees.append)
    assert np.array_equal(labels[:, 1], log_densities(vectors, params.source).argmax(axis=1) + 1)
    # The divergence is the expected difference of the log-densities, which are linear in x.
    first, second = log_densities(params.expectation[:1], params.source)[0]
    assert trees[0][0, 2] == pytest.approx(params.weight.prod() * (first - second), rel=1e-8)


def test_the_callback_gets_each_steps_number_and_log_likelihood():
    vectors, k, clust = golden("bd_vmfmm-given_labels").inputs
    params, steps = with_steps(mp.bd_vmfmm, vectors, k, clust)
    assert [step.iteration for step in steps] == list(range(1, len(steps) + 1))
    assert [step.converged for step in steps] == [False] * (len(steps) - 1) + [True]
    mixture = params.source.mu, params.source.kappa, params.weight
    assert steps[-1].llh == pytest.approx(exact_llh(vectors, *mixture), rel=1e-10)


def test_near_duplicate_components_give_a_valid_hierarchy():
    vectors, params = mixture()
    for nudge in range(-8, 9):
        for name in "expectation", "natural":
            params[name][2] = params[name][1] * (1 + nudge * 2.0**-52)
        levels, _, _ = mp.get_hc_ic_bd(vectors, params)
        assert [len(level.weight) for level in levels] == [1, 2, 3, 4]
        assert levels[2].weight.tolist() == [0.25, 0.5, 0.25]


def test_one_component_gives_its_one_level():
    levels, allIC, labels = mp.get_hc_ic_bd(*mixture([9]))
    assert levels[0].src_params.kappa == pytest.approx([9]) and allIC.BIC.shape == (1,)
    assert labels.tolist() == [[1]] * 30


def test_the_order_of_the_components_changes_the_tree():
    vectors, params = mixture([2, 200, 20, 60, 5, 100])
    backwards = {name: params[name][::-1] for name in ("expectation", "natural", "weight")}
    forward = mp.get_hc_ic_bd(vectors, params | {"cp": params["cp"] + 1e-9})[1].BIC
    backward = mp.get_hc_ic_bd(vectors, params | backwards | {"cp": params["cp"] + 1e-9})[1].BIC
    assert backward[[0, -1]] == pytest.approx(forward[[0, -1]])
    assert backward != pytest.approx(forward)


def test_hard_labels_ignore_the_weights():
    vectors, params = mixture([2, 3, 4])
    skewed = params | {"weight": [0.98, 0.01, 0.01]}
    assert np.array_equal(*(mp.get_hc_ic_bd(vectors, p)[2][:, 2] for p in (params, skewed)))


@pytest.mark.parametrize("N", range(3, 40))
def test_the_criteria_charge_for_5k_minus_1_parameters_and_24_betas(N):
    valIC = mp.ic_values(*ic_inputs(*mixture([9], N)))
    assert pytest.approx(3 * 4) == valIC.AIC - valIC.LLHT
    assert pytest.approx(np.log(N) * 4) == valIC.BIC - valIC.LLHT
    assert len(valIC.beta_range) == 24 and valIC.beta_range[-1] == pytest.approx(valIC.beta_max)


def test_newton_stops_early():
    errors = [abs(mp.get_theta_from_eta(D) - exact_kappa(D)) for D in np.linspace(0.05, 0.95, 91)]
    assert 1e-8 < max(errors) < 3e-7


def test_labels_and_memberships_precede_the_last_m_step():
    vectors, k, clust = golden("bd_vmfmm-given_labels").inputs
    params, steps = with_steps(mp.bd_vmfmm, vectors, k, clust)
    kappa, mu = steps[-2].source.kappa, steps[-2].source.mu
    cp = steps[-2].weight * kappa / np.sinh(kappa) * np.exp(kappa * (vectors @ mu.T))
    assert params.cp == pytest.approx(cp / cp.sum(axis=1, keepdims=True), rel=1e-11)


def test_em_stops_after_199_steps():
    case, steps = golden("bd_vmfmm-iteration_limit"), []
    mp.bd_vmfmm(*case.inputs, seed=case.seed, callback=steps.append)
    assert (len(steps), steps[-1].converged) == (199, False)


def test_annihilation_neither_renumbers_nor_renormalises():
    params = mixture()[1] | {"weight": [1e-4, 0.5, 0.2, 0.2999]}
    out = mp.annihilate_comp(params)
    assert out.weight.tolist() == [0.5, 0.2, 0.2999] and out.label.max() == 4
    assert np.array_equal(out.cp, params["cp"][:, 1:])


def test_kmeanspp_gives_up_where_the_original_never_would():
    X = 1e9 + np.arange(6.0)[None] * 2**-23
    with pytest.raises(MatportError, match="loop for ever"):
        mp.kmeanspp(X, 5, seed=1)
