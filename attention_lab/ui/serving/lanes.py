"""The sorts of work. Each has workers of its own, so that slow work of one sort holds up no other."""

from attention_lab.ui.scene import Request, Scene

from .scheduler import Lane

PLACES = 256
"""In each lane: two requests and more for each of a class of a hundred."""
LENGTHY = 3
"""The delay from which a request counts as lengthy: 300 characters to read, or 30 tokens to write."""

UNSHARED = ("quick", "training")
"""Their handlers may change what the server holds. All others must give equal requests equal answers."""
OFF_DEVICE = ("quick", "measuring")
"""They run no model in this process."""


def lanes_for(workers: int, side_by_side: bool = True) -> dict[str, Lane]:
    """Return the lanes. Where work takes turns on the device, it gains nothing by moving to another lane."""

    def after(seconds: float) -> float:
        return seconds if side_by_side else float("inf")

    return {
        # Links, lessons, settings and the room.
        "quick": Lane(2, 4 * PLACES, seconds=0.5),
        # One run of a small model: typing, and every edit.
        "models": Lane(workers, PLACES, after(0.5), then="long", urgent=side_by_side),
        # One run of a large model. Lengthy ones are apart, so that they never take the short ones' workers.
        "heavy": Lane(max(2, workers - 1), PLACES, after(0.7), then="long", urgent=side_by_side, patient=True),
        "lengthy": Lane(max(2, workers // 2), PLACES, after(0.7), then="long", patient=True),
        "long": Lane(max(1, workers // 2), PLACES, after(3), then="longest", patient=True),
        # One at a time, since each can take gigabytes.
        "longest": Lane(1, PLACES, patient=True),
        "training": Lane(1, PLACES),
        # An upload waits with its megabytes.
        "files": Lane(1, PLACES // 4),
        # Its worker only waits for another process.
        "measuring": Lane(1, PLACES),
    }


def lane_for(request: Request, heavy: bool) -> str:
    """Return the lane that a request starts in. `heavy` is whether its model is a large one."""
    if request.lane != "models" or not heavy:
        return request.lane
    return "heavy" if delay_for(request) < LENGTHY else "lengthy"


def delay_for(request: Request) -> float:
    """Return for how many seconds later requests may pass this one. The more it must read and write, the longer."""
    if not isinstance(request, Scene):
        return 0
    earlier = [request.chat.system, *(each.content for each in request.chat.earlier)] if request.chat else []
    characters = sum(len(text or "") for text in (request.text, request.pair, request.target, *earlier))
    return min(0.01 * characters + 0.1 * max(0, min(request.writing.new_tokens, 1000)), 30)
