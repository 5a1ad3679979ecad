"""'Line for line', proved: after a tagged statement, its variable holds the original's value."""

import json
import re

import pytest
from helpers import golden
from support import traces
from support.originals import GOLDEN, LINEMAP, ROOT
from support.traces import departures

from matport.tracing.mfile import root
from matport.tracing.tags import listed, tags

ORIGINALS = {name.removesuffix(".m"): e for name, e in json.loads(LINEMAP.read_text()).items()}
each_original = pytest.mark.parametrize("fn", [fn for fn in ORIGINALS if fn != "SRFunc_MMPM_G"])
SINGLE = 1e-4
"""The tolerance for the SRFunc files, which compute in single from their features on."""
THE_CARDS_FIVE = "SMM_EM get_HC_IC_BD logstudentpdf getThetaFromEta getICvalues_phi_beta_vmfmm"
EXCEPTIONS = {
    "SMM_EM": {"options"},
    "get_HC_IC_BD": {"indx", "T", "cl_label"},
    "bd_vmfmm": {"i"},
    "SPP_PCA": {"V", "D", "V_pca", "fea_spp_pca"},
}
"""The variables that a port may omit or hold differently. None is part of the mathematics, but
for SPP_PCA's, which are compared up to sign."""


def source(fn):
    return (ROOT / ORIGINALS[fn]["port"]).read_text("utf-8")


def faults(fn, text):
    stored = traces.stored(fn)
    assert stored
    rtol = SINGLE if fn.startswith("SRFunc") else 1e-9
    return [
        fault for name in stored for fault in departures(text, golden(name), stored[name], rtol)
    ]


def misplaced(fn, text):
    """What is wrong with the tags themselves: their order, and the heads of blocks."""
    found, omitted, blocks = tags(text), listed(text, "Omitted"), ORIGINALS[fn]["blocks"]
    cited = {line for tag in found for line in tag.cites}
    omitted |= {n: why for n, why in listed(text, "At once").items() if str(n) in blocks}
    wrong = sorted((cited | set(omitted)) ^ set(ORIGINALS[fn]["lines"]) | cited & set(omitted))
    # A statement with two lines is a passage of both branches, which follows their `if`.
    for count in 1, 2:
        order = [tag.cites for tag in found if len(tag.cites) == count]
        wrong += [after for before, after in zip(order, order[1:], strict=False) if after < before]
    heads = {(tag.cites[0], tag.kind) for tag in found if tag.kind and tag.kind != "function"}
    heads.add((found[0].cites[0], found[0].kind))
    wrong += sorted(heads ^ {(int(n), kind) for n, kind in blocks.items() if int(n) not in omitted})
    return wrong + [tag.cites for tag in found if len(tag.cites) > 2]


@each_original
def test_each_tagged_statement_assigns_what_its_line_does(fn):
    assert faults(fn, source(fn)) == []


def test_the_shared_body_assigns_what_the_gaussian_file_does():
    """That file has the same assignments, less `ModelDf`, and repeats `Means_LR` per patch."""
    ours = [line for line in ORIGINALS["SRFunc_MMPM_S"]["assignments"] if line != 25]
    line = dict(zip(ORIGINALS["SRFunc_MMPM_G"]["assignments"], ours, strict=True))
    records = [
        r._replace(line=line[r.line], size=r.size[:1], values=r.values[: r.size[0]])
        if r.name == "Means_LR"
        else r._replace(line=line[r.line])
        for r in traces.stored("SRFunc_MMPM_G")["SRFunc_MMPM_G-traced"]
    ]
    text = source("SRFunc_MMPM_S").replace("  # m:25", "").replace("student=True", "student=False")
    text += "sr_func_mmpm_g = sr_func_mmpm_s\n"
    assert departures(text, golden("SRFunc_MMPM_G-traced"), records, SINGLE) == []


@each_original
def test_the_tags_cover_every_line_in_order_and_keep_its_blocks(fn):
    assert misplaced(fn, source(fn)) == []


@each_original
def test_the_traces_reach_every_assignment_and_the_exceptions_are_few(fn):
    assigned = {(r.line, root(r.name)) for records in traces.stored(fn).values() for r in records}
    assert sorted({line for line, _ in assigned}) == ORIGINALS[fn]["assignments"]
    excused = listed(source(fn), "Omitted") | listed(source(fn), "Differs")
    exceptions = [name for line, name in assigned if line in excused]
    assert set(exceptions) == EXCEPTIONS.get(fn, set())
    assert len(exceptions) <= len(assigned) * (0.1 if fn in THE_CARDS_FIVE.split() else 0.2)


def test_the_traces_are_small_and_belong_to_the_originals_of_the_goldens():
    assert sum(path.stat().st_size for path in traces.TRACES.iterdir()) < 1e6
    manifest = json.loads((GOLDEN / "manifest.json").read_text())
    assert {entry["path"]: entry["sha256"] for entry in ORIGINALS.values()} == manifest["originals"]
    modules = {f"matport/{path.name}" for path in (ROOT / "matport").glob("[a-z]*.py")}
    assert modules <= {entry["port"] for entry in ORIGINALS.values()}


@pytest.mark.parametrize("fn", ["SMM_EM", "logstudentpdf", "getThetaFromEta", "kmeanspp"])
def test_swapping_the_tags_of_two_neighbouring_assignments_is_seen_by_value(fn):
    lines = source(fn).splitlines()
    assignments = [tag for tag in tags(source(fn)) if tag.assigns]
    for a, b in zip(assignments, assignments[1:], strict=False):
        swapped = lines.copy()
        for tag, other in (a, b), (b, a):
            swapped[tag.line - 1] = re.sub(r"m:\S+", f"m:{other.cites[0]}", lines[tag.line - 1])
        text = "\n".join(swapped)
        # `var = var'` changes no value, so there only the order can tell.
        assert a.cites == b.cites or faults(fn, text) or "var.T" in lines[b.line - 1], a
        assert a.cites == b.cites or misplaced(fn, text)


@pytest.mark.parametrize(
    ("fn", "pattern", "change", "fault"),
    [
        ("SMM_EM", r"\bTk_1\b", "total", "m:51"),
        ("SMM_EM", r"matlab.columns\(R, .*\)", "R", r"m:26: R is of size 12x3"),
        ("SMM_EM", r"U = matlab.columns.*", "", "m:28: the port does not assign U"),
        ("SMM_EM", r"\+ 1\n", "+ 1.000001\n", "m:62: fun_f"),
        ("GMM_EM", r"matlab.columns\(R, .*\)", "R", "m:23"),
        ("get_HC_IC_BD", r"\bgradDLNF\b", "gradient", "m:167"),
        ("get_HC_IC_BD", r"= -\(Dual_Log", "= 1 -(Dual_Log", "m:171: divergence"),
        ("bd_vmfmm", r"exp\(-divergence\)", "exp(1 - divergence)", "m:85: expTerm"),
    ],
)
def test_a_renamed_missing_or_changed_statement_is_seen(fn, pattern, change, fault):
    assert re.search(fault, "\n".join(faults(fn, re.sub(pattern, change, source(fn)))))
