"""Every example in the README and the manual. `.ci/run` runs the install commands."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from examples import code_blocks, run_python
from helpers import HAS_OCTAVE, LOGSUMEXP, MIXTURE, golden, needs_octave, room
from PIL import Image
from support import octave
from support.originals import GOLDEN, ROOT

import matport as mp
from matport.regression.suite.pictures import picture
from matport.workflows.samples import direction_clusters, heavy_tailed_clusters

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
CAPTURES = {"case.mat": "SMM_EM-converges", "seeded.mat": "bd_vmfmm-seeded"}


@pytest.fixture
def readers_files(cli):
    np.savetxt("points.csv", heavy_tailed_clusters()[0], delimiter=",", header="x,y", comments="")
    mp.save_mat("normals.mat", normals=direction_clusters()[0])
    mp.save_mat("depImg.mat", depImg={"imgNormals": direction_clusters()[0].reshape(40, 50, 3)})
    shutil.copy("points.csv", "new.csv")
    for folder in "photos", "Set5":
        Path(folder).mkdir()
        pixels = (255 * picture(np.random.default_rng(0), 60, 60)).astype(np.uint8)
        for name in f"{folder}/a.png", "small.jpg":
            Image.fromarray(pixels).save(name)
    for name, case in CAPTURES.items():
        shutil.copy(GOLDEN / f"{case}.mat", name)
    mp.save_mat("Samples_10000_3_Class_nws_mixture.mat", mixture=MIXTURE)
    Image.fromarray(room()[0]).save("depth.png")
    Path("my_project").mkdir()
    Path("my_project/logsumexp.m").write_text(LOGSUMEXP)


@each_page
def test_python_examples_print_what_the_page_shows(page, readers_files):
    if page.name == "audit.md" and not HAS_OCTAVE:
        pytest.skip("Octave is not installed")
    outputs = list(run_python(page))
    assert [printed for printed, _ in outputs] == [shown for _, shown in outputs]


@each_page
def test_commands_run_and_tools_have_the_options_shown(page, readers_files, cli):
    scripts = "".join(code for language, code in code_blocks(page) if language == "sh")
    for command in re.split(r"\n| && ", scripts):
        program, *args = shlex.split(command) or ["pip"]
        if command.startswith("matport audit") and not HAS_OCTAVE:
            continue
        if program == "matport":
            assert cli(*args)[0] == 0, command
        elif program == "python" and args[0].startswith("tools/"):  # these need the originals
            usage = subprocess.check_output([sys.executable, ROOT / args[0], "--help"], text=True)
            assert all(arg in usage for arg in args if arg.startswith("-")), command
        else:
            assert program == "pip" or command == "python -m pytest"


@needs_octave
def test_the_matlab_example_records_cases_that_check(tmp_path):
    """Stand-ins for the two originals return what the originals returned."""
    (example,) = [
        code for kind, code in code_blocks(ROOT / "docs/regression.md") if kind == "matlab"
    ]
    stand_ins = "".join(
        f"function out = {golden(case).fn}(varargin), c = load('{GOLDEN / case}.mat');"
        "out = c.outputs{1}; end\n"
        for case in CAPTURES.values()
    )
    student, directions = map(golden, CAPTURES.values())
    variables = dict(zip(["X", "model_in", "conf"], student.inputs, strict=True))
    script = f"{stand_ins}addpath(pwd); cd('{tmp_path}');\n{example}"
    octave.run(script, vectors=directions.inputs[0], **variables)
    assert all(mp.check_case(tmp_path / name) for name in CAPTURES)


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings]


def test_each_heuristic_names_a_test_that_exists():
    tests = "".join(path.read_text("utf-8") for path in ROOT.glob("tests/**/test_*.py"))
    named = re.findall(r"`(test_\w+)`", (ROOT / "docs/maintaining.md").read_text("utf-8"))
    assert named and [name for name in named if f"def {name}(" not in tests] == []
