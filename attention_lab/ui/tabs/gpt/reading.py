"""The model and the text that every one of these experiments starts from."""

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.hf.gpt import Gpt
from attention_lab.runners.reading import check_length
from attention_lab.runs.sentence import Sentence
from attention_lab.ui.scene import Scene
from attention_lab.ui.serving.host import Host


def read_scene(host: Host, scene: Scene, most_tokens: int) -> tuple[Gpt, Sentence]:
    """Return the scene's model and the tokens of its text, or refuse a model that does not go on from a text."""
    gpt = host.model(scene.model)
    if not isinstance(gpt, Gpt):
        raise InputError(say("gpt.needed"))
    sentence = gpt.reader.read(scene.text)[0]
    check_length(len(sentence), most_tokens, "source")
    return gpt, sentence
