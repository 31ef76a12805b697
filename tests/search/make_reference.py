"""Write reference.npz: what transformers' own DINOv2 gives for three drawn scenes.

python -m tests.search.make_reference      (needs torch and transformers)
"""

from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel

from tests.pictures import scene

model = AutoModel.from_pretrained("facebook/dinov2-small").eval()
pixels = np.array([scene(seed, (154, 154)) for seed in range(3)]) / 255
pixels = (pixels - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
with torch.no_grad():
    output = model(torch.tensor(pixels).permute(0, 3, 1, 2).float(), output_hidden_states=True)
np.savez(
    Path(__file__).with_name("reference.npz"),
    whole=output.pooler_output.half().numpy(),
    every_tenth_patch=output.hidden_states[9][:, 1::10].half().numpy(),
)
