"""A link's state: a tab, its Scene and the place in a lesson. A lesson's step is one too.

The address holds "#3." and then that JSON, deflated (zlib), in URL-safe base64 with no padding. Versions 1 and 2 are
the same with fewer fields.
"""

import base64
import json
import zlib
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from attention_lab.analysis.alignment import Rows
from attention_lab.lessons.reading import Lesson
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.payloads.packing import FieldsOf, Payload
from attention_lab.payloads.view import Strict
from attention_lab.runs.intervention import Kind
from attention_lab.ui.refusals import explain
from attention_lab.ui.scene import Index, Name, QuickRequest, Scene
from attention_lab.ui.serving.host import Host

from .anatomy.diagram import BlockScene
from .anatomy.experiments import Arrows, HandRequest
from .anatomy.journey import Box
from .anatomy.meaning import MeaningScene
from .anatomy.story import StoryStep
from .chat import Heads, Span
from .families import SchemeName
from .gpt.byte_pairs import TokensScene
from .gpt.rotary import RotaryScene
from .masks import MaskScene
from .positions import EncodingRequest, OrderScene
from .tracing import Contenders
from .train import TaskName, VariantName

LINK_VERSION = 3
MOST_CHARACTERS, MOST_BYTES = 30_000, 2_000_000
SCENES: dict[str, type[Scene]] = {"explore": Scene, "anatomy": BlockScene, "positions": OrderScene, "masks": MaskScene}
SECTION_SCENES: dict[tuple[str, str | None], type[Scene]] = {
    ("anatomy", "story"): Scene,
    ("anatomy", "changed"): Scene,
    ("anatomy", "meaning"): MeaningScene,
    ("anatomy", "tokens"): TokensScene,
    ("anatomy", "sampling"): Scene,
    ("anatomy", "cache"): Scene,
    ("anatomy", "groups"): Scene,
    ("positions", "rotary"): RotaryScene,
}
"""The sections whose Scene is not that of their tab."""

Section = Literal[
    "model", "meaning", "hand", "scaling", "cost", "live", "replay", "break", "encoding", "order", "schemes",
    "tokens", "sampling", "cache", "groups", "rotary", "story", "changed",
]  # fmt: skip
DrawerName = Literal["prune", "align", "hide", "compare", "lens", "families", "sources", "strongest"]


class OpenCell(Strict):
    """The cell whose arithmetic is open, in the model's rows and columns. No key means the most-read one."""

    query: Index
    key: Index | None


class ChosenAlignment(Strict):
    layer: Index
    rows: Rows


class TextChoice(Heads):
    """What is chosen where a GPT's Run is shown as text."""

    span: Span | None = None
    """The tokens whose reading is shaded. None is the whole reply."""
    source: Span | None = None
    """The tokens that are underlined, and by which the heads are coloured."""
    side: Literal["heads", "sources", "map", "inside", "examples"] = "heads"
    zoom: tuple[Index, Index] | None = None
    """The cell of the map by sentence that is open."""


class FollowedWord(Strict):
    """A token of the text, at one stop of its way through the model."""

    word: Index | None = None
    kind: Kind = "encoder"
    layer: Index = 0
    box: Box = "tokens"
    step: StoryStep | None = None
    """A step of the story of one head, in whichever layer that is told."""
    whole: bool = False
    """Whether the walk goes through every layer. It does so anyway from a stop that the short one lacks."""


class StoryPlace(Strict):
    """A step of the story of one head. With no `word`, it follows the token that reads another most clearly."""

    step: StoryStep = "vector"
    word: Index | None = None


class Moment(Strict):
    """A head at one step of a training run. With no `step`, it is the latest."""

    kind: Kind
    layer: Index
    head: Index | None
    step: Annotated[int, Field(ge=0)] | None


class ReplayMoment(Moment):
    model: Name
    sentence: Index


class Page(Strict):
    """What is open or chosen on a tab, where no model needs to know. What is left out is as the tab opens."""

    section: Section | None = None
    calm: bool = False
    """Whether Explore keeps most of its controls back."""
    blocking: bool = False
    everywhere: bool = False
    glosses: bool | None = None
    zooms: dict[Name, tuple[Index, Index] | None] = Field(default={}, max_length=30)
    """By heatmap, the row and column in the middle of its window."""
    side: Literal["lines", "picture", "painting", "steps", "inside", "change"] | None = None
    cell: OpenCell | None = None
    step: Index | None = None
    patch: Index = 0
    painted: Index | None = None
    """How many of a painting's patches are shown. None is all."""
    rank: Literal["none", "importance", "entropy", "distance", "induction", "cell", "push", "patching"] = "none"
    contenders: Contenders | None = None
    """The answer and the rival whose direct push colours the grid."""
    sorted: bool = False
    drawers: list[DrawerName] = Field(default=[], max_length=8)
    seed: Index = 0
    """The seed of pruning's random order."""
    alignment: ChosenAlignment | None = None
    compared: str | None = None
    text: TextChoice | None = None
    journey: FollowedWord | None = None
    """Without it, a scene of Anatomy shows its block's tensors."""
    part: Index | None = None
    """The box that is picked in the figure of a GPT or a BERT."""
    change: Literal["stacks", "order", "norm", "feed", "positions", "keys"] | None = None
    story: StoryPlace | None = None
    arrows: Arrows | None = None
    """Without it, By hand shows its tables."""
    hand: HandRequest | None = None
    row: int = Field(default=1, ge=0, le=2)
    """The query whose working By hand shows."""
    tokens: int = Field(default=8, ge=2, le=2048)
    """The length at which an RNN is compared with attention."""
    encoding: EncodingRequest | None = None
    scheme: SchemeName | None = None
    scheme_head: Index = 0
    task: TaskName | None = None
    live: Moment | None = None
    replay: ReplayMoment | None = None
    broken: Moment | None = None
    variant: VariantName | None = None
    mystery: bool = False
    """Whether Break it keeps the bug's name and code back."""
    merges: Index | None = None
    """How many of a tokenizer's merges are done. None is all."""
    cached: bool = False
    """Whether the run with the key-value cache is shown beside the one without."""
    group: Index | None = None
    """The set of keys whose heads' maps are shown."""
    unshared: bool = False
    """Whether the cache is compared with one in which no heads share keys."""
    context: int = Field(default=64, ge=1, le=10**7)
    """The length of text for which the cache's size is given."""
    handout: Name | None = None
    """The id of the lesson that Lessons shows on paper."""


class LessonPlace(Strict):
    id: Name
    step: Index = 0


class State(Strict):
    tab: Literal["explore", "anatomy", "positions", "masks", "train", "lessons"]
    scene: dict[str, Any] | None = None
    page: Page = Page()
    lesson: LessonPlace | None = None
    without_picture: bool = False
    """Whether an uploaded picture was left out."""


class LinkRequest(QuickRequest):
    link: str


LinkState = Annotated[Payload, FieldsOf(State)]


def read_state(given: object) -> LinkState:
    """Return a link's JSON with every default filled in except those of `page`, or raise ValueError."""
    state = State.model_validate(given)
    scene = None
    if state.scene is not None:
        if state.tab not in SCENES:
            raise InputError(say("error.no_scene", tab=state.tab))
        checked = SECTION_SCENES.get((state.tab, state.page.section), SCENES[state.tab]).model_validate(state.scene)
        # The page has no chip for these two, so it could neither show them nor take them back.
        if checked.intervention.masks or not checked.intervention.padding_mask:
            raise InputError(say("error.scene_masks"))
        scene = checked.model_dump(mode="json", exclude={"intervention": {"masks", "padding_mask"}})
        # A link or a lesson that knows nothing of shaded text was made on the maps, and opens on them.
        if not (checked.chat or state.page.text or "as_text" in checked.view.model_fields_set):
            scene["view"]["as_text"] = False
    return state.model_dump(mode="json") | {
        "scene": scene,
        "page": state.page.model_dump(mode="json", exclude_unset=True),
    }


def open_link(host: Host, request: LinkRequest) -> LinkState:
    if len(request.link) > MOST_CHARACTERS:
        raise InputError(say("link.oversized"))
    version, _, packed = request.link.partition(".")
    if version.isdecimal() and len(version) < 6 and int(version) > LINK_VERSION:
        raise InputError(say("link.newer"))
    try:
        inflating = zlib.decompressobj()
        content = inflating.decompress(base64.urlsafe_b64decode(packed + "=="), MOST_BYTES)
        if version in map(str, range(1, LINK_VERSION + 1)) and inflating.eof:
            return read_state(json.loads(content))
    except (ValueError, zlib.error, RecursionError) as error:
        raise InputError(say("link.broken")) from error
    raise InputError(say("link.oversized" if inflating.unconsumed_tail else "link.broken"))


def check_lessons(lessons: Mapping[str, Lesson]) -> None:
    """Refuse a lesson with a step that cannot open, so that a teacher hears of it before the class does."""
    for each in lessons.values():
        for number, step in enumerate(each.steps, start=1):
            try:
                for state in filter(None, (step.show, step.done)):
                    read_state(state)
            except ValueError as error:
                raise InputError(
                    say("error.lesson_step", path=each.path, step=number, reason=explain(error))
                ) from error
