import numpy as np
import pytest
from helpers import CAMERA, room
from PIL import Image

from matport import MatportError
from matport.workflows.depth import normals_from_depth


def degrees_between(normals, truth):
    return np.degrees(np.arccos(np.clip((normals * truth).sum(axis=2), -1, 1)))


def test_a_plane_gives_its_normal_at_every_pixel_beside_holes_too():
    normal = np.array([0.3, -0.5, 0.8]) / np.linalg.norm([0.3, -0.5, 0.8])
    rows, columns = np.indices((40, 60))
    rays = np.dstack([(columns - 20) / 90, (rows - 25) / 70, np.ones((40, 60))])
    depth = np.ma.array(2 / (rays @ normal))
    depth[10, 10], depth[20, 30], depth[30, 40] = 0, np.nan, np.ma.masked
    errors = degrees_between(normals_from_depth(depth, 90, 70, 20, 25), normal)
    assert np.argwhere(np.isnan(errors[4:-4, 4:-4])).tolist() == [[6, 6], [16, 26], [26, 36]]
    assert np.nanmax(errors) < 1e-4


def test_a_16_bit_png_in_millimetres_gives_the_walls_normals(tmp_path):
    depth, truth = room()
    Image.fromarray(depth).save(tmp_path / "depth.png")
    errors = degrees_between(normals_from_depth(tmp_path / "depth.png", **CAMERA), truth)
    assert np.isnan(errors).mean() < 0.1 and np.nanmedian(errors) < 1


def test_an_objects_edge_gives_no_false_direction():
    depth = np.full((40, 60), 3000)
    depth[10:30, 20:40] = 2000
    normals = normals_from_depth(depth, 500, 500, 30, 20)
    assert np.nanmax(degrees_between(normals, [0, 0, 1])) < 1e-3
    assert np.isfinite(normals[20, [5, 30]]).all()


def test_a_noisy_camera_makes_no_edges():
    depth = np.random.default_rng(0).normal(3000, 60, (40, 60))
    assert np.isfinite(normals_from_depth(depth, 50, 50, 30, 20)[4:-4, 4:-4]).all()


def test_a_thin_line_of_depths_gives_no_normal():
    depth = np.zeros((40, 60))
    depth[20:22] = 3000
    assert np.isnan(normals_from_depth(depth, 500, 500, 30, 20)).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"depth": np.ones((9, 9, 3))}, "H x W"),
        ({"depth": -np.ones((9, 9))}, "negative"),
        ({"fx": 0}, "fx is a focal length"),
        ({"cy": np.nan}, "cy is NaN"),
        ({"window": 4}, "odd"),
    ],
)
def test_bad_arguments_are_named(change, cause):
    with pytest.raises(MatportError, match=cause):
        normals_from_depth(**{"depth": np.ones((9, 9)), **CAMERA, **change})
