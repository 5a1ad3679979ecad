"""Transparency, faint images, resolution and colour meaning, from the input to the result."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from image_writers import by_hand_png
from photos import COLOUR, GREY, PHOTOS, SMALL, UNSEEN, small_model
from PIL import Image, ImageCms

import matport as mp
from matport import superres as sr
from matport.files.images import read_image
from matport.superres import upscaling

RNG = np.random.default_rng(0)
TRUTH = UNSEEN / 255
SHRUNK = sr.imresize(TRUTH, 1 / 2)


def disc(shape, radius):
    rows, columns = np.indices(shape)
    return np.hypot(rows - shape[0] / 2, columns - shape[1] / 2) < radius


def with_hidden_noise(pixels, visible):
    """The image with an alpha channel, and with new random colours where it is invisible."""
    pixels = np.atleast_3d(pixels)
    noise = RNG.uniform(0, 1 if pixels.dtype.kind == "f" else 255, pixels.shape)
    alpha = visible * {"uint8": 255, "uint16": 65535}.get(pixels.dtype.name, 1)
    return np.dstack([np.where(visible[..., None], pixels, noise), alpha]).astype(pixels.dtype)


def gain_in_decibels(large, truth, where=np.s_[2:-2, 2:-2]):
    """How much closer to the truth this is than bicubic enlargement."""
    bicubic = sr.imresize(sr.imresize(truth, 1 / 2), 2)
    return 10 * np.log10(
        np.sum((bicubic - truth)[where] ** 2) / np.sum((large - truth)[where] ** 2)
    )


@pytest.fixture
def enlarge(cli):
    """Run the command; returns its status and its errors."""
    mp.save_mat("model.mat", conf=small_model())
    return lambda name, output: cli("sr", "upscale", name, "--model", "model.mat", "-o", output)[
        ::2
    ]


@pytest.mark.parametrize("colour", [[255], [255, 255, 255], [200, 30, 90]])
def test_a_plain_disc_has_its_own_colour_wherever_it_shows(colour):
    plain = np.full((40, 40, len(colour)), colour, np.uint8)
    large = sr.upscale(with_hidden_noise(plain, disc((40, 40), 12)), small_model())
    assert np.abs(large[large[..., -1] > 0][:, :-1] - np.array(colour)).max() <= 1
    assert 0 < np.count_nonzero(large[..., -1] % 255) < 600


@pytest.mark.parametrize("pixels", [GREY, COLOUR, COLOUR * np.uint16(4), GREY / 25500])
def test_invisible_colours_change_nothing_in_an_enlargement(monkeypatch, pixels):
    monkeypatch.setattr(upscaling, "TILE", 30)
    one, other = (with_hidden_noise(pixels, disc(GREY.shape, 11)) for _ in range(2))
    assert np.array_equal(sr.upscale(one, small_model()), sr.upscale(other, small_model()))


def test_the_tiles_of_a_transparent_image_leave_no_seams(monkeypatch):
    alpha = np.where(disc(GREY.shape, 7), 1, 0.3 * disc(GREY.shape, 14))
    image = np.dstack([GREY / 255, alpha])
    whole = sr.upscale(image, small_model())
    monkeypatch.setattr(upscaling, "TILE", 20)
    assert np.abs(sr.upscale(image, small_model()) - whole).max() < 1e-6


def test_barely_visible_pixels_barely_count():
    inside = disc((40, 40), 12)
    image = np.dstack([np.where(inside, 200, 0), np.where(inside, 255, 1)]).astype(np.uint8)
    large = sr.upscale(image, small_model())
    assert np.abs(large[large[..., 1] > 127, 0] - 200.0).max() <= 2


def test_the_visible_part_keeps_the_models_detail():
    large = sr.upscale(with_hidden_noise(SHRUNK, disc(SHRUNK.shape, 20)), small_model())
    opaque = sr.upscale(SHRUNK, small_model())
    inside = disc(TRUTH.shape, 36)
    gains = [gain_in_decibels(image, TRUTH, inside) for image in (large[..., 0], opaque)]
    assert gains[0] == pytest.approx(gains[1], abs=0.05) and gains[0] > 1


@pytest.mark.parametrize("alpha", [255, 100])
def test_an_even_alpha_changes_no_colour(alpha):
    large = sr.upscale(np.dstack([COLOUR, np.full_like(GREY, alpha)]), small_model())
    assert np.array_equal(large[..., :3], sr.upscale(COLOUR, small_model()))
    assert (large[..., 3] == alpha).all()


def test_invisible_colours_change_nothing_in_training_or_scoring():
    one, other = ([with_hidden_noise(p, disc(p.shape, 50)) for p in PHOTOS] for _ in range(2))
    mp.assert_matches(sr.train(one, **SMALL).model, sr.train(other, **SMALL).model, rtol=0)
    assert sr.evaluate(one, small_model()).scores == sr.evaluate(other, small_model()).scores


@pytest.mark.parametrize(
    ("dtype", "black", "span"),
    [
        ("u2", 0, 4095),
        ("u2", 30_000, 1000),
        ("f4", 0, 1e-4),
        ("f8", 0.5, 1e-5),
        ("f4", -0.01, 0.02),
    ],
)
@pytest.mark.parametrize("flaw", [None, "hot pixels", "a black frame"])
def test_a_faint_image_gains_as_much_as_at_full_range(dtype, black, span, flaw):
    small, scored = black + span * SHRUNK, np.s_[24:-2, 2:-2]
    small = (small.round() if dtype == "u2" else small).astype(dtype)
    if flaw == "hot pixels":
        small[3, ::5] = 65535 if dtype == "u2" else 1
    elif flaw:
        small[:6] = 0
    large = (sr.upscale(small, small_model()).astype(float) - black) / span
    at_full_range = gain_in_decibels(sr.upscale(SHRUNK, small_model()), TRUTH, scored)
    assert at_full_range > 1
    assert gain_in_decibels(large, TRUTH, scored) == pytest.approx(at_full_range, abs=0.05)


def test_rounding_error_around_a_small_object_does_not_make_an_image_faint():
    image = np.pad(GREY[:12, :12] / 255, 30)
    noisy = image + 1e-40 * RNG.random(image.shape)
    assert sr.upscale(noisy, small_model()) == pytest.approx(sr.upscale(image, small_model()))


def test_a_faint_8_bit_image_gets_the_ports_result():
    faint = GREY // 16
    by_port = 255 * sr.sr_func_mmpm_s(faint, small_model(), [1, 3, 4])
    assert np.array_equal(sr.upscale(faint, small_model()), np.floor(by_port + 0.5))


def test_faint_images_train_and_score_as_at_full_range():
    def gain(training, image):
        score = sr.evaluate(image, sr.train(training, **SMALL)).mean
        return score.psnr - score.bicubic_psnr

    faint = [photo + np.uint16(1000) for photo in [UNSEEN, *PHOTOS]]
    assert gain(faint[1:], faint[0]) == pytest.approx(gain(PHOTOS, UNSEEN), abs=0.1)


def test_twelve_bits_and_half_floats_keep_their_brightness(enlarge):
    Path("12.pgm").write_bytes(b"P5 110 90 4095 " + (4095 * TRUTH).round().astype(">u2").tobytes())
    tifffile.imwrite("half.tif", TRUTH.astype(np.float16))
    for name in "12.pgm", "half.tif":
        assert enlarge(name, "out.png")[0] == 0
        written = read_image("out.png").pixels / 65535
        assert np.abs(written - sr.upscale(TRUTH, small_model())).mean() < 0.001


@pytest.mark.parametrize(
    ("floats", "cause"), [(GREY / 255e4, "levels would be lost"), (GREY / 255 - 0.4, "be clipped")]
)
def test_floats_that_a_png_would_spoil_go_into_a_tiff(enlarge, floats, cause):
    tifffile.imwrite("in.tif", floats.astype(np.float32))
    status, errors = enlarge("in.tif", "out.png")
    assert status == 2 and cause in errors and not Path("out.png").exists()
    assert enlarge("in.tif", "out.tif")[0] == 0
    written = tifffile.imread("out.tif")
    assert written.dtype == np.float32 and np.array_equal(
        written, sr.upscale("in.tif", "model.mat")
    )
    assert written.mean() == pytest.approx(floats.mean(), rel=0.01)


def test_a_file_with_nan_is_refused(enlarge):
    tifffile.imwrite("in.tif", np.where(GREY > 100, np.nan, 0.5))
    status, errors = enlarge("in.tif", "out.tif")
    assert status == 2 and "in.tif(" in errors and "is NaN" in errors


@pytest.mark.parametrize("output", ["out.png", "out.tif"])
@pytest.mark.parametrize("pixels", [COLOUR, np.dstack([COLOUR, GREY]) * np.uint16(257)])
def test_the_resolution_and_the_profile_reach_the_output(enlarge, pixels, output):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    tifffile.imwrite("in.tif", pixels, photometric="rgb", resolution=(300, 150), iccprofile=profile)
    assert enlarge("in.tif", output)[0] == 0
    with Image.open(output) as written:
        assert list(map(float, written.info["dpi"])) == pytest.approx([300, 150], abs=0.02)
        assert written.info["icc_profile"] == profile
    assert np.array_equal(read_image(output).pixels, sr.upscale(pixels, small_model()))


def test_the_shape_of_a_pixel_reaches_the_output(enlarge):
    tifffile.imwrite("in.tif", GREY, resolution=(1.5, 1), resolutionunit="NONE")
    assert enlarge("in.tif", "out.png")[0] == 0
    with Image.open("out.png") as written:
        assert np.divide(*written.info["aspect"]) == 1.5


@pytest.mark.parametrize("bits", [8, 16])
def test_a_pngs_colour_chunks_reach_a_png_and_are_not_dropped_in_a_tiff(enlarge, bits):
    primaries = np.array([31270, 32900, 70800, 29200, 17000, 79700, 13100, 4600], ">u4").tobytes()
    chunks = {"gAMA": (100_000).to_bytes(4), "cHRM": primaries, "cICP": bytes([9, 16, 0, 1])}
    for stated in {"sRGB": b"\1"}, chunks:
        Path("in.png").write_bytes(by_hand_png(COLOUR, bits, colour_type=2, **stated))
        assert enlarge("in.png", "out.png")[0] == 0
        before_pixels = Path("out.png").read_bytes().split(b"IDAT")[0]
        assert all(name.encode() + content in before_pixels for name, content in stated.items())
    status, errors = enlarge("in.png", "out.tif")
    assert status == 2 and "colour space would be lost" in errors


@pytest.mark.parametrize("mode", ["P", "CMYK"])
def test_a_pillow_image_is_not_taken_for_grey_or_rgba(mode):
    with pytest.raises(mp.MatportError, match=f"of mode {mode}"):
        sr.upscale(Image.fromarray(COLOUR).convert(mode), small_model())
