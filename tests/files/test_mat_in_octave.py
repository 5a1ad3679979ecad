"""Octave sees a saved result as it sees the original's. This does not need the originals."""

import pytest
from helpers import golden, needs_octave
from support import octave
from support.originals import GOLDEN

import matport as mp

pytestmark = needs_octave
DESCRIBE = """
function describe(value, name)
  printf('%s %s %s\\n', name, class(value), mat2str(size(value)));
  if isstruct(value)
    for field = sort(fieldnames(value))', describe(value.(field{1}), [name '.' field{1}]); end
  elseif iscell(value)
    for i = 1:numel(value), describe(value{i}, sprintf('%s{%d}', name, i)); end
  end
end
saved = load(file); describe(saved.outputs, 'outputs');
"""


@pytest.mark.parametrize(
    ("name", "port"),
    [
        ("SMM_EM-converges", mp.smm_em),
        ("SMM_EM-one_dimension", mp.smm_em),
        ("SMM_EM-one_component", mp.smm_em),
        ("GMM_EM-one_component", mp.gmm_em),
        ("Initialization-Random_one_dimension", mp.initialization),
        ("bd_vmfmm-one_component", mp.bd_vmfmm),
        ("get_HC_IC_BD-diffuse", mp.get_hc_ic_bd),
        ("getICvalues_phi_beta_vmfmm-diffuse", mp.ic_values),
        ("wplr-unweighted", mp.wplr),
    ],
)
def test_a_saved_result_has_the_originals_fields_sizes_and_classes(tmp_path, name, port):
    result = port(*golden(name).inputs)
    mp.save_mat(tmp_path / "a.mat", outputs=result if isinstance(result, tuple) else [result])
    ours, theirs = (
        octave.run(DESCRIBE, file=str(f)) for f in (tmp_path / "a.mat", GOLDEN / f"{name}.mat")
    )
    assert ours == theirs and "double" in ours
