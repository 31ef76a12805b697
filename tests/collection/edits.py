"""Edits that make a copy, and changes that make another picture."""

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from tests.pictures import scene

SIZE = (480, 360)


def captioned(image):
    framed = ImageOps.expand(image, (12, 80, 12, 12), "black")
    draw = ImageDraw.Draw(framed)
    draw.text((16, 10), "Offer of the day", fill="red", font_size=44)
    draw.text((150, 300), "sample", fill="white", font_size=40)
    return framed


EDITS = {
    "shrunk": lambda image: ImageOps.scale(image, 0.4),
    "stretched": lambda image: image.resize((300, 300)),
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(2)),
    "gray": ImageOps.grayscale,
    "darkened": lambda image: ImageEnhance.Brightness(image).enhance(0.6),
    "mirrored": ImageOps.mirror,
    "turned": lambda image: image.rotate(90, expand=True),
    "tilted": lambda image: image.rotate(17, Image.Resampling.BICUBIC),
    "cropped": lambda image: image.crop((120, 60, 420, 300)),
    "cropped and mirrored": lambda image: ImageOps.mirror(image.crop((30, 50, 390, 320))),
    "captioned": captioned,
}


def shot(seed, left=0, subject_at=None):
    """One view of a scene that is wider than the frame, with or without someone in it."""
    view = scene(seed, (560, 420)).crop((left, 0, left + SIZE[0], SIZE[1]))
    if subject_at is not None:
        box = (subject_at, 150, subject_at + 36, 240)
        ImageDraw.Draw(view).ellipse(box, "#202020", "#f0f0f0", 5)
    return view


def form(seed):
    """One form, filled in differently for each seed."""
    rng = np.random.default_rng(seed)
    page = Image.new("RGB", (620, 877), "white")
    draw = ImageDraw.Draw(page)
    draw.text((50, 40), "Application for a permit", fill="black", font_size=28)
    for line in range(12):
        top = 120 + 55 * line
        draw.text((50, top + 8), f"ReadTask {line + 1}", fill="black", font_size=14)
        draw.rectangle((200, top, 570, top + 32), outline="black")
        if line < 3:
            answer = "".join(rng.choice([*"abcdefghklmnop 0123456789"], 12))
            draw.text((210, top + 8), answer, fill="black", font_size=14)
    return page


def product(color):
    """The same mug on white, in any color."""
    mug = Image.new("L", SIZE, 255)
    pattern = scene(77, (200, 220)).convert("L").point(lambda tone: 40 + tone * 0.6)
    ImageDraw.Draw(mug).ellipse((300, 120, 400, 230), outline=90, width=16)
    mug.paste(pattern, (130, 70))
    return ImageOps.colorize(mug, "black", "white", color)


def save(folder, images):
    """Write named images as JPEGs, and return their paths by name."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = {name: str(folder / f"{name}.jpg") for name in images}
    for name, image in images.items():
        image.save(paths[name], quality=92 if "source" in name else 70)
    return paths
