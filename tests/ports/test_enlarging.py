"""Where the SRFunc ports answer and their originals stop."""

import numpy as np
from helpers import golden

from matport.superres import sr_func_mmpm_s


def test_a_group_without_patches_is_passed_over():
    image, conf, mix_match = golden("SRFunc_MMPM_S-traced").inputs
    longer = {name: [conf[name][0], *conf[name]] for name in ("V_pca", "model")}
    longer |= {"maxK": [2, 2, 3], "SPPthres": [[-2, -1], *conf.SPPthres]}
    result = sr_func_mmpm_s(image, conf | longer, np.r_[1, np.ravel(mix_match)])
    assert np.array_equal(result, sr_func_mmpm_s(image, conf, mix_match))
