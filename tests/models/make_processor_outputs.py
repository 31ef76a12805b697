"""Write what the converted networks give on this processor, as tests/models/NAME.npz.

python -m tests.models.make_processor_outputs avx512_vnni
valgrind --tool=none python -m tests.models.make_processor_outputs avx2

Valgrind presents a processor with AVX2 and neither AVX-512 nor VNNI.
"""

import sys
from pathlib import Path

import numpy as np

from tests.models.samples import network_outputs

if __name__ == "__main__":
    outputs = {name: vectors.astype(np.float16) for name, vectors in network_outputs().items()}
    np.savez(Path(__file__).with_name(f"{sys.argv[1]}.npz"), **outputs)
