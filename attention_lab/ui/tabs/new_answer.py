"""After an edit, the maps follow the old answer, unless the Scene's view asks for the new one."""

from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar

from attention_lab.model import InputError
from attention_lab.ui.scene import Scene
from attention_lab.ui.serving.host import Handler, Host

Asked = TypeVar("Asked", bound=Scene)


def along_new_answer(host: Host, scene: Asked) -> Asked:
    """Return `scene` with the edited model's answer as its target, so that the maps follow that answer.

    It is left as it is if reading the answer back gives other tokens, or an edit names a row that the answer lacks.
    """
    if scene.target is not None or not scene.intervention or scene.intervention.replaces_heads:
        return scene
    run = host.run(scene)
    if not run.steps or not run.before or run.output == run.before.output:
        return scene
    following = scene.but(target=run.output)
    with suppress(InputError):
        if all(step.token == step.candidates[0][0] for step in host.run(following).steps):
            return following
    return scene


def heeding_new_answer(handler: Handler) -> Handler:
    """Wrap a handler so that it gets the Scene of `along_new_answer`. All views then show the same answer."""

    @wraps(handler)
    def heeding(host: Host, request: Any) -> Any:
        wanted = isinstance(request, Scene) and request.view.new_answer
        return handler(host, along_new_answer(host, request) if wanted else request)

    return heeding
