"""Write what transformers' own models give for the inputs in samples.py.

python -m tests.models.make_reference [SIGLIP_FOLDER]     (needs torch and transformers)
"""

import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from tests.models.samples import TEXTS, WINDOWS, squares

HERE = Path(__file__).parent


def channels_first(pixels):
    return torch.tensor(pixels).permute(0, 3, 1, 2).float()


def dinov2():
    model = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    pixels = (squares(154) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    output = model(channels_first(pixels), output_hidden_states=True)
    np.savez(
        HERE / "dinov2.npz",
        whole=output.pooler_output.half().numpy(),
        every_tenth_patch=output.hidden_states[9][:, 1::10].half().numpy(),
    )


def siglip(source="google/siglip2-base-patch16-224"):
    model = AutoModel.from_pretrained(source).eval()
    tokens = model.vision_model(channels_first(squares(224) / 127.5 - 1)).last_hidden_state
    windows = [model.vision_model.head(tokens[:, mask]) for mask in WINDOWS]
    texts = [text.lower() for text in TEXTS]
    tokenizer = AutoTokenizer.from_pretrained(source)
    ids = tokenizer(texts, padding="max_length", max_length=64, return_tensors="pt").input_ids
    np.savez(
        HERE / "siglip.npz",
        windows=torch.stack(windows, dim=1).half().numpy(),
        texts=model.text_model(ids).pooler_output.half().numpy(),
    )


if __name__ == "__main__":
    with torch.no_grad():
        dinov2()
        siglip(*sys.argv[1:])
