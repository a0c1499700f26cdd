"""Getting a class onto the page."""

import segno
from pydantic import Field
from typing_extensions import TypedDict

from attention_lab.ui.scene import FileRequest
from attention_lab.ui.serving.host import Host


class AddressRequest(FileRequest):
    address: str = Field(min_length=1, max_length=500)


class QrCode(TypedDict):
    url: str


def qr_code(host: Host, request: AddressRequest) -> QrCode:
    return {"url": segno.make_qr(request.address, error="m").svg_data_uri(scale=8, light="white")}
