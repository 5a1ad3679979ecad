"""MMPM's super-resolution: the ports of its image code, and the experiment built on them."""

from matport.superres.evaluation import evaluate
from matport.superres.imresize import imresize
from matport.superres.ports.extract import extract
from matport.superres.ports.fea_curv_extract import fea_curv_extract
from matport.superres.ports.overlap_add import overlap_add
from matport.superres.ports.sampling_grid import sampling_grid
from matport.superres.ports.spp_pca import spp_pca
from matport.superres.ports.spp_test import spp_test
from matport.superres.ports.sr_func_mmpm_g import sr_func_mmpm_g
from matport.superres.ports.sr_func_mmpm_s import sr_func_mmpm_s
from matport.superres.training import train
from matport.superres.upscaling import upscale

__all__ = [
    "evaluate",
    "extract",
    "fea_curv_extract",
    "imresize",
    "overlap_add",
    "sampling_grid",
    "spp_pca",
    "spp_test",
    "sr_func_mmpm_g",
    "sr_func_mmpm_s",
    "train",
    "upscale",
]
