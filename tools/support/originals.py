"""Where the originals are in the user's checkouts, and which of their lines execute."""

import argparse
import hashlib
import json
from pathlib import Path
from typing import Any

from matport.tracing import mfile

ROOT = Path(__file__).resolve().parents[2]
GOLDEN = ROOT / "golden"
LINEMAP = GOLDEN / "linemap.json"

COMMITS = {
    "MMPM": "e800479d99e60930b2aeae266dcbd58a3ffa2f07",
    "MBHC-FMM": "fd4fbe373189934a6ef9cde916bb05c5a1f485f1",
}
FILES = {
    "smm_em": "MMPM/SMM_EM.m",
    "gmm_em": "MMPM/GMM_EM.m",
    "initialization": "MMPM/Initialization.m",
    "logstudentpdf": "MMPM/ToolKit/logstudentpdf.m",
    "loggausspdf": "MMPM/ToolKit/loggausspdf.m",
    "logsumexp": "MMPM/ToolKit/logsumexp.m",
    "get_hc_ic_bd": "MBHC-FMM/get_HC_IC_BD.m",
    "get_theta_from_eta": "MBHC-FMM/getThetaFromEta.m",
    "ic_values": "MBHC-FMM/getICvalues_phi_beta_vmfmm.m",
    "bd_vmfmm": "MBHC-FMM/bd_vmfmm.m",
    "annihilate_comp": "MBHC-FMM/annihilateComp.m",
    "kmeanspp": "MBHC-FMM/kmeanspp.m",
    "wplr": "MBHC-FMM/wplr.m",
    "superres/ports/sr_func_mmpm_s": "MMPM/SRFunc_MMPM_S.m",
    "superres/ports/sr_func_mmpm_g": "MMPM/SRFunc_MMPM_G.m",
    "superres/ports/extract": "MMPM/ToolKit/extract.m",
    "superres/ports/sampling_grid": "MMPM/ToolKit/sampling_grid.m",
    "superres/ports/overlap_add": "MMPM/ToolKit/overlap_add.m",
    "superres/ports/fea_curv_extract": "MMPM/fea_curv_extract.m",
    "superres/ports/spp_pca": "MMPM/SPP_PCA.m",
    "superres/ports/spp_test": "MMPM/SPPTest.m",
}


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def add_argument(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "--originals",
        metavar="DIR",
        type=verified,
        required=required,
        help="a folder with your checkouts of MMPM/ and MBHC-FMM/",
    )


def verified(folder: str) -> Path:
    """The folder, if it holds every original exactly as it was ported."""
    known = json.loads(LINEMAP.read_text()) if LINEMAP.exists() else {}
    for name in FILES.values():
        path = Path(folder, name)
        if not path.is_file():
            raise argparse.ArgumentTypeError(f"{path} does not exist")
        if path.name in known and sha256(path) != known[path.name]["sha256"]:
            raise argparse.ArgumentTypeError(
                f"the hash of {path} differs from that of the file that was ported; check out "
                f"commit {known[path.name]['commit']} with core.autocrlf=false"
            )
    return Path(folder).resolve()


def executable(source: str) -> list[mfile.Statement]:
    """All the statements but a bare `end`, `else` and the like."""
    return [s for s in mfile.statements(source) if s.text not in mfile.BARE_WORDS]


def _outline(source: str) -> dict[str, Any]:
    """The lines that execute, those that assign, and those that open a block, with its kind."""
    found = executable(source)
    return {
        "lines": sorted({statement.line for statement in found}),
        "assignments": sorted({statement.line for statement in found if statement.targets}),
        "blocks": {s.line: s.word.removeprefix("else") for s in found if s.word in mfile.HEADS},
    }


def write_linemap(folder: Path) -> None:
    """One line per original: its port, commit, hash and outline."""
    entries: dict[str, Any] = {
        Path(name).name: {
            "path": name,
            "port": f"matport/{port}.py",
            "commit": COMMITS[name.partition("/")[0]],
            "sha256": sha256(folder / name),
            **_outline((folder / name).read_text("utf-8")),
        }
        for port, name in FILES.items()
    }
    rows = [f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items()]
    LINEMAP.write_text("{\n" + ",\n".join(rows) + "\n}\n")
