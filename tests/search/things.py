"""Drawn things that SigLIP can name, and pictures with one of them as a small part."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SIZE = (640, 480)
SIDE = 110
BACKGROUNDS = {"green": (70, 140, 60), "blue": (60, 110, 200), "white": (235, 235, 235)}


def thing(name, side=SIDE):
    """A smiley, a heart, a star or a chessboard, with a transparent surround."""
    image = Image.new("RGBA", (400, 400))
    draw = ImageDraw.Draw(image)
    if name == "smiley":
        draw.ellipse([10, 10, 390, 390], "gold", "black", 12)
        draw.ellipse([120, 110, 165, 185], "black")
        draw.ellipse([235, 110, 280, 185], "black")
        draw.arc([90, 110, 310, 320], 20, 160, "black", 18)
    elif name == "heart":
        t = np.linspace(0, 2 * np.pi, 200)
        y = 13 * np.cos(t) - 5 * np.cos(2 * t) - 2 * np.cos(3 * t) - np.cos(4 * t)
        draw.polygon(np.c_[200 + 192 * np.sin(t) ** 3, 170 - 12 * y].ravel().tolist(), "red")
    elif name == "star":
        t, reach = np.arange(10) * np.pi / 5, np.tile([198, 78], 5)
        corners = np.c_[200 + reach * np.sin(t), 210 - reach * np.cos(t)]
        draw.polygon(corners.ravel().tolist(), "orange", "black", 8)
    else:
        squares = (np.indices((8, 8)).sum(axis=0) % 2 * 255).astype(np.uint8)
        image = Image.fromarray(np.kron(squares, np.ones((50, 50), np.uint8))).convert("RGBA")
    return image.resize((side, side), Image.Resampling.LANCZOS)


def alone(name):
    return Image.alpha_composite(Image.new("RGBA", (200, 200), "silver"), thing(name, 200))


def holding(name, background, corner, seed=0):
    """A mottled picture with the thing's top left at `corner`. It covers under a twentieth."""
    mottle = np.random.default_rng(seed).normal(BACKGROUNDS[background], 9, (48, 64, 3))
    image = Image.fromarray(mottle.clip(0, 255).astype(np.uint8)).resize(SIZE)
    image = image.filter(ImageFilter.GaussianBlur(4))
    image.paste(thing(name), corner, thing(name))
    return image
