import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from edgel import Library
from edgel.errors import BadInput
from tests.pictures import scene
from tests.search.answers import paths

SIDE = 400


def _star(points, inner):
    angles = np.arange(2 * points) * np.pi / points
    radii = np.resize([0.4, inner], 2 * points)
    return np.column_stack([0.5 + radii * np.sin(angles), 0.5 - radii * np.cos(angles)])


SHAPES = {
    "star": _star(5, 0.16),
    "disc": _star(20, 0.4),
    "triangle": [(0.5, 0.1), (0.9, 0.9), (0.1, 0.9)],
    "arrow": [
        (0.1, 0.4),
        (0.55, 0.4),
        (0.55, 0.2),
        (0.9, 0.5),
        (0.55, 0.8),
        (0.55, 0.6),
        (0.1, 0.6),
    ],
}


def drawn(name, background, **style):
    corners = (np.array(SHAPES[name]) * SIDE).ravel().tolist()
    ImageDraw.Draw(background).polygon(corners, **style)
    return background


def on_canvas(name):
    return drawn(name, Image.new("RGB", (SIDE, SIDE), "white"), outline="black", width=4)


def on_glass(name):
    return drawn(name, Image.new("RGBA", (SIDE, SIDE)), outline="black", width=4)


def in_chalk(name):
    return ImageOps.invert(on_canvas(name))


def in_a_corner(name):
    canvas = Image.new("RGB", (900, 600), "white")
    canvas.paste(on_canvas(name).resize((170, 170)), (700, 20))
    return canvas


def in_pencil(name):
    """Faint lines on a tinted sheet that lies askew on a table, lit from one side."""
    sheet = Image.new("RGB", (800, 600), (232, 222, 200))
    if name:
        sheet.paste((150, 145, 140), (90, 60), in_chalk(name).convert("L").resize((300, 300)))
    table = np.array(ImageOps.expand(sheet, 70, (80, 55, 35)).rotate(4, fillcolor=(80, 55, 35)))
    lit = table * np.linspace(1, 0.65, table.shape[1])[:, None]
    return (lit + np.random.default_rng(0).normal(0, 4, lit.shape)).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module", params=["sketch", "classic"])
def shapes(request, tmp_path_factory):
    """A library of shapes and scenes, with the model and without; and the method that ranks it."""
    folder = tmp_path_factory.mktemp("shapes")
    for seed, name in enumerate(SHAPES):
        drawn(name, Image.new("RGB", (SIDE, SIDE), "tan"), fill="navy").save(folder / f"{name}.jpg")
        scene(seed).save(folder / f"{seed}.jpg")
    library = Library(tmp_path_factory.mktemp("shapes-store"))
    library.index(folder, model=request.param == "sketch")
    return library, request.param


@pytest.mark.parametrize("medium", [on_canvas, on_glass, in_chalk, in_a_corner, in_pencil])
def test_a_drawing_finds_its_subject(shapes, medium):
    library, method = shapes
    answers = [library.search(medium(name), method="sketch") for name in SHAPES]
    assert [paths(answer)[0].stem for answer in answers] == [*SHAPES]
    assert {answer.method for answer in answers} == {method}


def test_any_rotation_finds_a_drawing_that_is_upside_down(shapes):
    answer = shapes[0].search(on_canvas("triangle").rotate(180), method="sketch", any_rotation=True)
    assert paths(answer)[0].stem == "triangle"


@pytest.mark.parametrize("blank", [Image.new("RGBA", (SIDE, SIDE)), in_pencil(None)])
def test_an_empty_canvas_or_sheet_is_refused(shapes, blank):
    with pytest.raises(BadInput, match="blank"):
        shapes[0].search(blank, method="sketch")
