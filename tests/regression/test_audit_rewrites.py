"""Edits are traced to their lines in a Student-t EM that shares little text with the original."""

import pytest
from helpers import needs_octave

from matport.regression.audit import audit
from matport.regression.audit.calls import calls_by_function
from matport.regression.audit.unattended import unattended

EM = """function fit = SMM_EM(X, start, conf)
options = optimset();
[d, N] = size(X);
weights = start.weights; means = start.means; covs = start.covs; df = start.df;
fit.llh = -Inf;
for iter = 2:conf.iter_em
    for k = 1:numel(weights)
        [density(:, k), distance] = logstudentpdf(X, df(k), means(:, k), covs(:, :, k));
        U(:, k) = (d + df(k)) ./ (distance + df(k));
    end
    joint = density + log(weights);
    top = max(joint, [], 2);
    T = top + log(sum(exp(joint - top), 2));
    R = exp(joint - T);
    Nk = sum(R, 1);
    weights = Nk / N;
    means = X * (R .* U) ./ sum(R .* U, 1);
    for k = 1:numel(weights)
        Xo = (X - means(:, k)) .* sqrt(R(:, k) .* U(:, k))';
        newcovs = eps * eye(d) + Xo * Xo' / Nk(k);
        [~, p] = chol(newcovs);
        if ~p, covs(:, :, k) = newcovs; end
        half = (d + df(k)) / 2;
        level = 1 + R(:, k)' * (log(U(:, k)) - U(:, k)) / Nk(k) + psi(half) - log(half);
        fun_f = @(f) level + log(max(f / 2, realmin)) - psi(max(f / 2, realmin));
        df(k) = fzero(fun_f, df(k), options);
    end
    fit.llh(iter) = mean(T);
end
fit.weights = weights; fit.means = means; fit.covs = covs; fit.df = df;
end

function [Y, var] = logstudentpdf(X, nu, centre, shape)
d = rows(X);
U = chol(shape);
Q = U' \\ (X - centre);
var = sum(Q.^2, 1)';
N1 = gammaln(nu / 2 + d / 2) - gammaln(nu / 2);
N2 = -log(nu * pi) * d / 2;
Y = N1 + N2 - sum(log(diag(U))) - log1p(var / nu) * (nu + d) / 2;
end
"""
CALLS = {"few_points", "chol_rejects"}
HERE = " % <- here"
EDITS = {
    # name: (old, new, the original, its line, variable, iteration)
    "faint_ridge": (
        "Xo' / Nk(k);",
        f"Xo' / Nk(k);\nnewcovs = newcovs + 1e-11 * trace(newcovs) * eye(d);{HERE}",
        *("SMM_EM", 57, "newcovs", 2),
    ),
    "solver_option": (
        "optimset();",
        f"optimset('TolX', 0.01);{HERE}",
        "SMM_EM",
        8,
        "options",
        None,
    ),
    "local_original": ("* d / 2;", f"* d / 3;{HERE}", "logstudentpdf", 18, "N2", None),
}
COPIES = {name: EM.replace(*edit[:2]) for name, edit in EDITS.items()}
COPIES["unedited"] = EM
# This one would fail the suite's calls of logstudentpdf, but its caller never asks it for much.
COPIES["narrow_helper"] = EM.replace("d = rows(X);", "d = rows(X); assert(d < 100);")


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    for name, text in COPIES.items():
        (project / name).mkdir()
        (project / name / "SMM_EM.m").write_text(text)
    suite = calls_by_function()
    suite["SMM_EM"] = [call for call in suite["SMM_EM"] if call.name in CALLS]
    assert len(suite["SMM_EM"]) == len(CALLS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("matport.regression.audit.run.calls_by_function", lambda: suite)
        functions = audit(project, program="octave-cli").functions
    assert len(functions) == len(COPIES)
    return {function.audited.partition("/")[0]: function for function in functions}


@needs_octave
@pytest.mark.parametrize("name", EDITS)
def test_the_edit_is_named(reports, name):
    report, text = reports[name], COPIES[name]
    assert report.line == text[: text.index(HERE)].count("\n") + 1, str(report)
    found = report.original, report.original_line, report.variable, report.iteration
    assert found == EDITS[name][2:]


@needs_octave
@pytest.mark.parametrize("name", ["unedited", "narrow_helper"])
def test_a_local_function_is_judged_only_by_its_callers_outputs(reports, name):
    assert (reports[name].verdict, reports[name].notes) == ("match", [])


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ("figure; hold on, plot(x, ...\n y); z = 1;", "; , \n; z = 1;"),
        ("h = waitbar(0, 'a'); g(2) = gca;", "h = [];; g(2) = NaN;;"),
        ("if (a) pause(1) end", "if (a) ; end"),
        ("n = hist(x); [h, T] = dendrogram(Z); m = area(x) + 1; a = input('?');", None),
        ("function f(image)\nline = 1:3; y = line(2); z = image;", None),
        ("classdef a\nproperties\ntitle\nend\nend", None),
        ("y = patch(x);", None),  # the user has a patch.m
    ],
)
def test_only_what_draws_or_waits_is_taken_out(code, left):
    assert unattended(code, {"patch.m"}) == (left or code)
