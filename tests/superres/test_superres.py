"""Super-resolution, on generated images."""

import math
import tracemalloc
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import scipy.io
from helpers import golden, needs_octave
from photos import COLOUR, GREY, PHOTOS, SMALL, small_model
from PIL import Image
from support import octave

import matport as mp
from matport import MatportError, matlab
from matport import superres as sr
from matport.plots.images import comparison
from matport.regression.compare import compare
from matport.runtime import memory
from matport.superres import conf, images, patches, shapes, upscaling

RNG = np.random.default_rng(0)
STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def model():
    return small_model()


@pytest.fixture
def folder(cli, model):
    Path("photos").mkdir()
    for i, photo in enumerate(PHOTOS):
        Image.fromarray(photo).save(f"photos/{i}.PNG")
    Path("photos/Thumbs.db").write_text("no image")
    mp.save_mat("model.mat", conf=model)


def draw(sources, settings, count):
    return patches.draw(patches.survey(sources, settings.scale, count), settings, count, seed=1)


def keys(t):
    t = abs(t)
    return 1.5 * t**3 - 2.5 * t**2 + 1 if t <= 1 else (t < 2) * -0.5 * (t - 1) * (t - 2) ** 2


@pytest.mark.parametrize("scale", [2, 3, 1 / 2, 1 / 3, 0.98**3])
@pytest.mark.parametrize("n", [1, 2, 11])
def test_imresize_is_keys_kernel_on_the_mirrored_image(scale, n):
    x = RNG.random(n)
    mirrored, expected = np.pad(x, 20, "symmetric"), []
    for i in range(math.ceil(n * scale)):
        w = [keys(((i + 0.5) / scale - 0.5 - j) * min(scale, 1)) for j in range(-20, n + 20)]
        expected.append(np.average(mirrored, weights=w))
    assert sr.imresize(np.outer(x, x), scale) == pytest.approx(np.outer(expected, expected))


@needs_octave
def test_imresize_and_conv2_are_octaves(tmp_path):
    if octave.run("disp(numel(pkg('list', 'image')))").strip() == "0":
        pytest.skip("Octave's image package is not installed")
    X, kernel = GREY[:24, :12] / 255, RNG.random((4, 3))
    script = "pkg load image; out = {imresize(X, 3), imresize(X, 1/4), conv2(X, kernel, 'same')};"
    octave.run(
        f"{script} save('-v7', file, 'out')", X=X, kernel=kernel, file=str(tmp_path / "a.mat")
    )
    ours = [sr.imresize(X, 3), sr.imresize(X, 1 / 4), matlab.conv2(X, kernel)]
    mp.assert_matches(ours, mp.load_mat(tmp_path / "a.mat").out, rtol=1e-11)


def test_sorting_keeps_equals_in_order():
    A = RNG.integers(0, 4, (40, 9)).astype(float)
    assert np.array_equal(matlab.sort_index(A), A.argsort(axis=0, kind="stable") + 1)
    assert all(np.array_equal(matlab.median(B), np.median(B, axis=0)) for B in (A, A[1:]))


def test_the_tolerance_of_an_enlarged_image_is_a_hundredth_of_a_level_on_all_but_a_few_pixels():
    image = golden("SRFunc_MMPM_S-three_groups").outputs.RecImage
    for pixels, levels, matches in (image.size, 0.009, True), (1, 9, True), (2, 0.011, False):
        moved = image + levels / 255 * (np.arange(image.size) < pixels).reshape(image.shape)
        differs = compare(moved, image, "RecImage")[0].differs
        assert differs != matches


@pytest.mark.parametrize("scale", [2, 3])
def test_the_drawn_patches_are_those_that_extract_gives(scale):
    settings, hires = conf.settings(scale), GREY[:39, :30][: 39 // scale * scale] / 255
    midres = sr.imresize(sr.imresize(hires, 1 / scale), scale)
    whole_lr = sr.extract(settings, midres, scale, settings.curv_filters)
    whole_hr = sr.extract(settings, hires - midres, scale, [])
    fea_hr, fea_lr = draw({"one": GREY[:39]}, settings, 20)
    drawn = np.sort(matlab.randperm(matlab.rng(1), whole_lr.shape[1], 20)) - 1
    assert np.array_equal(fea_lr, whole_lr[:, drawn])
    assert np.allclose(fea_hr, whole_hr[:, drawn], atol=1e-8)


def test_memory_follows_the_sample_and_not_the_folder():
    peaks = []
    for copies in 2, 2, 40:
        tracemalloc.start()
        draw(dict.fromkeys(map(str, range(copies)), PHOTOS[0]), conf.settings(2), 500)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 2 * peaks[1]


@pytest.mark.parametrize("options", [{}, {"gaussian": True}, {"scale": 3}, {"init": "Random"}])
def test_a_trained_model_beats_bicubic_and_has_what_the_original_needs(options):
    trained = sr.train(PHOTOS, **SMALL | {"components": (1, 4, 4)} | options)
    score = sr.evaluate([GREY, COLOUR], trained).mean
    assert score.psnr > score.bicubic_psnr + 0.5 and score.ssim > score.bicubic_ssim
    assert trained.maxK.tolist()[:2] == [2, 4]  # the original cannot sort one component
    assert ("df" in trained.model[0]) != ("gaussian" in options)


def test_a_group_with_few_patches_still_has_the_components_that_the_authors_blend():
    trained = sr.train(PHOTOS, **SMALL | {"patches": 2000, "components": (1, 20, 64)})
    assert trained.maxK.tolist() == [2, 3, 4]
    detailed = trained.model[2]
    assert (
        np.ptp(detailed.means, axis=1).max() == 0
        and detailed.weights.ravel().tolist() == [0.25] * 4
    )


def test_a_model_of_an_earlier_release_gives_the_result_of_that_release():
    stored = mp.load_mat(STORED / "result-a414a60.mat")
    large = sr.upscale(stored.small.astype(np.uint8), STORED / "model-a414a60.mat")
    assert np.array_equal(large, stored.large)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scale": 16}, "training at scale 16 would need"),
        ({"scale": 10**6}, "training at scale 1,000,000 would need"),
        ({"scale": 8, "patches": 2000}, "patches must be at least 2,885"),
    ],
)
def test_an_impossible_job_is_refused_before_any_image_is_read(monkeypatch, options, cause):
    monkeypatch.setattr(memory, "memory_limit", lambda: 6e9)
    with pytest.raises(MatportError, match=cause):
        sr.train("no such folder", **options)


@pytest.mark.parametrize(
    ("image", "scale", "cause"),
    [
        (GREY, 4, "the images have .* patches, which are too few for scale 4"),
        (np.broadcast_to(np.uint8(0), (3000, 3000)), 2, "training on the image would need"),
    ],
)
def test_a_job_that_the_images_rule_out_is_refused_at_once(monkeypatch, image, scale, cause):
    monkeypatch.setattr(memory, "memory_limit", lambda: 2e8)
    with pytest.raises(MatportError, match=cause):
        sr.train(image, scale=scale, patches=5000)


@pytest.mark.parametrize(
    "panels", [None, [GREY, GREY], {"a": GREY}, {"a": GREY, "b": GREY.T}, {"a": GREY, "b": "text"}]
)
def test_the_comparison_picture_refuses_anything_but_grey_images_of_one_size(panels):
    with pytest.raises(MatportError, match="image"):
        comparison(panels)


def test_the_comparison_picture_magnifies_the_largest_difference():
    changed = PHOTOS[0].copy()
    changed[5, 90] += 100
    magnified = comparison({"a": PHOTOS[0], "b": changed}).axes[-1]
    assert magnified.get_xlim() == (31.5, 95.5) and magnified.get_ylim() == (63.5, -0.5)


def test_many_components_are_first_fitted_in_families(monkeypatch):
    monkeypatch.setattr(shapes, "FAMILY", 2)
    trained = sr.train(PHOTOS, **SMALL | {"components": (1, 6, 1), "iter_em": 1})
    middle, score = trained.model[1], sr.evaluate([GREY], trained).mean
    assert len(set(middle.df.ravel())) == 6 and score.psnr > score.bicubic_psnr + 0.5


def test_bicubic_is_scored_on_rounded_brightness_inside_the_border(model):
    Y = np.floor(16.5 + COLOUR @ [65.481, 128.553, 24.966] / 255)
    error = np.floor(sr.imresize(sr.imresize(Y, 0.5), 2) + 0.5) - Y
    psnr = 10 * np.log10(255**2 / np.mean(error[2:-2, 2:-2] ** 2))
    assert sr.evaluate([COLOUR], model).scores[0].bicubic_psnr == pytest.approx(psnr)


@pytest.mark.parametrize("overlap", [[2, 2], [1, 0]])
def test_tiles_join_into_the_ports_result(model, monkeypatch, overlap):
    model = model | {"overlap": overlap}
    monkeypatch.setattr(upscaling, "TILE", 20)
    whole = sr.sr_func_mmpm_s(GREY, model, [1, 3, 4])
    assert np.abs(sr.upscale(GREY / 255, model) - whole.clip(0, 1)).max() < 1e-7


def test_a_port_called_from_the_callback_checks_its_arguments(model):
    with pytest.raises(MatportError, match="freedom is -1"):
        sr.upscale(GREY, model, callback=lambda *_: mp.logstudentpdf([[1.0]], -1, [0.0], [[1.0]]))


def test_colour_gets_the_detail_of_its_brightness(model):
    large = sr.upscale(COLOUR / 255, model)
    Y = 255 * sr.sr_func_mmpm_s(images.brightness(COLOUR), model, [1, 3, 4])
    assert images.brightness(large) == pytest.approx(Y)
    assert large[..., 0] - large[..., 2] == pytest.approx(sr.imresize(COLOUR @ [1, 0, -1] / 255, 2))


@pytest.mark.parametrize("shape", [(1, 1), (2, 9), (4, 4), (9, 9)])
def test_a_flat_or_tiny_image_is_enlarged(model, shape):
    large = sr.upscale(np.full(shape, 200, np.uint8), model)
    assert large.shape == (2 * shape[0], 2 * shape[1]) and np.abs(large - 200.0).max() <= 1


@pytest.mark.parametrize("options", [{}, {"squeeze_me": True}, {"simplify_cells": True}])
def test_a_model_is_read_in_each_of_loadmats_forms(folder, model, options):
    loaded = scipy.io.loadmat("model.mat", **options)["conf"]
    if options:  # squeezing loses which way a filter runs
        with pytest.raises(MatportError, match="squeez"):
            sr.upscale(GREY, loaded)
    else:
        assert np.array_equal(sr.upscale(GREY, loaded), sr.upscale(GREY, model))


@pytest.mark.parametrize(
    "mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "16", "RGB16", "turned"]
)
def test_the_command_enlarges_every_kind_of_image(cli, folder, model, mode):
    source, name = Image.fromarray(np.dstack([COLOUR, GREY[::-1]])), "in.png"
    if "16" in mode:
        pixels = (COLOUR if "RGB" in mode else GREY).astype(np.uint16) * 256 + 77
        Path(name).write_bytes(imagecodecs.png_encode(pixels))
    elif mode == "turned":
        (exif := Image.Exif())[0x0112] = 6
        Image.fromarray(COLOUR).save(name, exif=exif)
        pixels = np.rot90(COLOUR, -1)
    else:
        image = (source if "A" in mode else source.convert("RGB")).convert(mode)
        image.save(name := "in.tif" if mode == "CMYK" else name)
        pixels = np.asarray(image.convert({"1": "L", "P": "RGB", "CMYK": "RGB"}.get(mode, mode)))
    assert cli("sr", "upscale", name, "--model", "model.mat", "-o", "out.png")[0] == 0
    written = imagecodecs.png_decode(Path("out.png").read_bytes())
    assert written.dtype == pixels.dtype and np.array_equal(written, sr.upscale(pixels, model))


def test_a_blank_background_does_not_stop_training():
    trained = sr.train(np.pad(PHOTOS[0], 50, constant_values=255), **SMALL | {"patches": 20_000})
    score = sr.evaluate(GREY, trained).mean
    assert score.psnr > score.bicubic_psnr


def test_the_commands_train_and_test(cli, folder, model):
    options = "--patches 8000 --components 1,3,4 --iter-em 6 --seed 1"
    status, _, err = cli("sr", "train", "photos", "-o", "new.mat", *options.split())
    assert status == 0 and "detailed patches" in err
    mp.assert_matches(mp.load_mat("new.mat").conf.model, model.model, rtol=0)
    status, out, _ = cli("sr", "test", "photos", "--model", "new.mat", "--plot", "pictures")
    mean = next(line.split() for line in out.splitlines() if line.startswith("mean"))
    assert float(mean[3]) == pytest.approx(sr.evaluate(PHOTOS, model).mean.psnr, abs=0.005)
    assert status == 0 and len(list(Path("pictures").iterdir())) == 4


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train empty -o a.mat", "the folder empty has no images"),
        ("train nowhere -o a.mat", "nowhere does not exist"),
        ("train broken -o a.mat", "cannot read the image broken"),
        ("train tiny -o a.mat", "a.png (8x8) is too small for a patch"),
        ("train flat -o a.mat", "the smooth patches cannot be fitted"),
        ("train photos -o a.mat --patches 99", "too few for"),
        ("train photos -o a.mat --patches 9000000000", "GB of memory"),
        ("train photos -o a.mat --components 1,2,999999", "training 999,999 components on"),
        ("train photos -o a.mat --components 1,2", "--components must have length 3"),
        ("test tiny --model model.mat", "a.png is too small to score"),
        ("test photos --model lacking.mat", "has no field 'V_pca'"),
        ("test photos --model model.mat --mix-match 3,3,3", "--mix-match asks for 3 components"),
        ("upscale tiny/a.png --model model.mat -o tiny/a.png", "will not be replaced"),
        ("upscale tiny/a.png --model model.mat -o a.jpg", "must end in .png"),
        ("upscale model.mat --model model.mat -o a.png", "cannot read the image"),
    ],
)
def test_bad_input_gets_one_line_that_names_it(cli, folder, model, command, cause):
    for name, size in {"empty": 0, "broken": 50, "tiny": 8, "flat": 50}.items():
        Path(name).mkdir()
        if size:
            Image.new("L", (size, size)).save(f"{name}/a.png")
    Path("broken/a.png").write_bytes(Path("photos/0.PNG").read_bytes()[:300])
    mp.save_mat("lacking.mat", conf={name: model[name] for name in model if name != "V_pca"})
    status, _, err = cli("sr", *command.split())
    assert status == 2 and cause in err.splitlines()[-1] and not Path("a.mat").exists()
