"""The pictures that a Scene may name: the samples, and uploads for as long as there is room for them."""

import base64
import secrets

from PIL import Image

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.samples import SAMPLES, sample_picture
from attention_lab.runs.picture import decode_picture

from .cache import SharedCache

MOST_UPLOAD_BYTES, KEPT_BYTES, KEPT_UPLOADS = 10_000_000, 200e6, 1000


class Pictures:
    """Keeps each upload as its original file, which is small and gives a model's processor every pixel."""

    def __init__(self) -> None:
        self._uploads = SharedCache(KEPT_BYTES, KEPT_UPLOADS)

    def add(self, content: str) -> str:
        """Keep a file that is in base64, and return its id. Nobody else can guess that, and so see the picture."""
        try:
            file = base64.b64decode(content, validate=True)
        except ValueError as error:
            raise InputError(say("error.request")) from error
        if len(file) > MOST_UPLOAD_BYTES:
            raise InputError(say("error.upload_size", limit=MOST_UPLOAD_BYTES // 10**6))
        decode_picture(file).close()
        name = f"upload-{secrets.token_hex(12)}"
        self._uploads.keep(name, file)
        return name

    def named(self, name: str | None) -> Image.Image | bytes:
        if name is None or name in SAMPLES:
            return sample_picture(name or next(iter(SAMPLES)))
        if file := self._uploads.find(name):
            return bytes(file)
        raise InputError(say("error.picture_gone"))
