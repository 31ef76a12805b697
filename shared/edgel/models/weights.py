"""Where the weights come from: the user's folder, or one download from Hugging Face."""

import os
from pathlib import Path

from edgel.errors import ModelUnavailable
from edgel.settings import settings
from edgel.store.disk import checksum

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE_NAME = "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_REMEDY = f"Set EDGEL_MODEL_DIR to a folder that holds {FILE_NAME} of {REPOSITORY}."
_CONNECT_SECONDS = 5


def fetch(download_folder: Path) -> Path:
    """The weights file, checked: other weights would give vectors unlike the stored ones."""
    folder = settings().model_dir
    path = folder / FILE_NAME if folder else _download(download_folder)
    try:
        digest = checksum(path)
    except OSError as error:
        raise ModelUnavailable(f"Cannot read {path}: {error.strerror}. {_REMEDY}") from error
    if digest != SHA256:
        raise ModelUnavailable(f"{path} is damaged, or holds another model. {_REMEDY}")
    return path


def _download(folder: Path) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub as hub

    try:
        # The download retries for half a minute. One plain request finds a dead network at once.
        address = hub.hf_hub_url(REPOSITORY, FILE_NAME, revision=REVISION)
        hub.get_hf_file_metadata(address, token=False, timeout=_CONNECT_SECONDS)
        return Path(
            hub.hf_hub_download(
                REPOSITORY, FILE_NAME, revision=REVISION, local_dir=folder, token=False
            )
        )
    except Exception as error:  # The hub's transports share no base class of errors.
        raise ModelUnavailable(
            f"Cannot download {REPOSITORY} from Hugging Face ({error}). {_REMEDY}"
        ) from error
