"""The engine: an input and an Intervention become a Run, in the same way for every model."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from cachetools import LRUCache
from torch import Tensor

from attention_lab.bounds import listed
from attention_lab.locales import say
from attention_lab.model import InputError, Listener, listening
from attention_lab.progress import Progress
from attention_lab.runners.long_attention import fits
from attention_lab.runs.intervention import UNEDITED, Intervention
from attention_lab.runs.prompt import Prompt
from attention_lab.runs.ranges import check_intervention
from attention_lab.runs.run import Run, Task, axes_of
from attention_lab.runs.sentence import Sentence

from .answers import with_notice
from .editing import Editor, StandIns, heads_on
from .family import Family
from .fingerprint import fingerprint
from .live import Live, Stream
from .reading import has_foreign_script
from .recording import LOGITS, Recorder, as_array
from .transcript import Transcript

AT_ONCE, REMEMBERED = 32, 256


class Rewritten(NamedTuple):
    """The answer that an edited model writes."""

    tokens: tuple[int, ...]
    recorded: Recorder | None
    """The edited pass along the earlier answer, if the writing has left one."""


class BaseRunner(Family):
    """Runs one model. It is safe to share between threads: a request stores nothing on the model."""

    shared = True
    """Whether anyone else holds the module, and so may change it at any time. `lab.load` of a name makes it False."""
    _remembered: LRUCache[Prompt, tuple[int, ...]] | None = None
    _remembering = threading.Lock()

    @property
    def model(self) -> Any:
        """The model, to call or to change. Every later Run shows it as it then is."""
        self.shared = True
        return self.module

    @property
    def device(self) -> torch.device:
        return next(self.module.parameters()).device

    @property
    def translates(self) -> bool:
        return self.can.answers == "translation"

    @property
    def version(self) -> int:
        """A number that changes whenever the model does."""
        return fingerprint(self.module) if self.shared else 0

    def run(
        self,
        text: Any,
        intervention: Intervention | None = None,
        *,
        details: bool = False,
        states: bool = False,
        progress: Progress | None = None,
        stream: Stream | None = None,
        **given: Any,
    ) -> Run:
        """Run the model on a text. `details` keeps Q, K, V and the rest, and `states` the hidden states and the logits.

        `progress` and `stream` follow the unedited run. docs/api.md has each model's other keywords.
        """
        self._catch_up()
        with listening(heard := self._transcript(*self._read_before(text)), *self._live(progress, stream)):
            task = self._task_for(text, given)
        return self._run(task, intervention, heard.joined(task), details, states)

    def run_many(
        self, texts: Iterable[Any], intervention: Intervention | None = None, *, progress: Progress | None = None
    ) -> list[Run]:
        """Return a Run for each text. An accelerated translator writes its answers in batches, which is quicker."""
        runs, texts = [], listed("texts", texts)
        for first in range(0, len(texts), AT_ONCE):
            ready = self._prepare_together(some := texts[first : first + AT_ONCE])
            for number, text in enumerate(some):
                task, recorded = ready.get(number, (None, None))
                runs.append(self._run(task, intervention, recorded) if task else self.run(text, intervention))
                if progress:
                    progress(len(runs), len(texts))
        return runs

    def edit(
        self,
        run: Run,
        intervention: Intervention,
        *,
        along_new: bool = False,
        progress: Progress | None = None,
        stream: Stream | None = None,
    ) -> Run:
        """Run `run`'s input again, with these edits in place of any that it had. It saves working out `before` anew.

        The maps follow the unedited answer. With `along_new`, they follow the one that the edited model writes.
        """
        before = run.before or run
        assert before.task
        self.check(before.task, intervention)
        self._catch_up()
        return self._edited(before, before.task, intervention, along_new, self._live(progress, stream))

    def prepare(self, text: Any, **given: Any) -> Task:
        """Read the input, and have the model write its answer if it is one that writes."""
        self._catch_up()
        return self._task_for(text, given)

    def _task_for(self, text: Any, given: Mapping[str, Any]) -> Task:
        given = {name: value for name, value in given.items() if value is not None}
        for name in given:
            if name not in self.can.accepts:
                raise InputError(say("error.not_taken", name=name))
        if not isinstance(followed := given.get("target"), Sentence):
            return replace(self._prepare(text, **given), keywords=given)
        # Another Run's `target` is followed token for token. Its text might be read back as other tokens.
        task = self._prepare(text, **{name: value for name, value in given.items() if name != "target"})
        return replace(self._along(task, followed.ids[1:]), keywords=given)

    def prepare_unanswered(self, text: Any, **given: Any) -> Task:
        """`prepare`, for work that does not look at the Task's `answer`, which a model may then spare itself."""
        return self.prepare(text, **given)

    def alongside(self, task: Task, other: Any) -> Task:
        """Return `task` with another input of equally many tokens. A decoder still follows `task`'s answer."""
        if task.target is None or task.answer is None:
            found = self.prepare(other, **task.keywords)
        else:
            source, target = self._read(other), task.target
            if "cross" not in task.axes:
                target = Sentence(source.text, source.pieces + target.pieces[len(task.source) :])
            found = replace(task, source=source, target=target)
        if len(found.source) != len(task.source):
            own, others = (f"{len(each.source)} ({' '.join(each.source.labels)})" for each in (task, found))
            raise InputError(say("error.unequal", own=own, others=others))
        return found

    def check(self, task: Task, intervention: Intervention) -> None:
        """Refuse an edit that does not fit this model and this input."""
        check_intervention(task.shapes, intervention)
        if intervention.positions_off and not self.can.movable_positions:
            raise InputError(say("error.fixed_positions"))
        if intervention.parts_off and not self.can.textbook:
            raise InputError(say("error.fixed_parts"))
        if intervention.replaces_heads and not self.can.patching:
            raise InputError(say("error.no_patching"))
        if intervention.patches and self.can.reads != "text":
            raise InputError(say("error.patch_picture"))

    def editor(self, task: Task, intervention: Intervention, gates: Mapping[str, Tensor] | None = None) -> Editor:
        """Return the listener that carries these edits through passes over `task`."""
        return Editor(intervention, self._stand_ins(task, intervention) if intervention.replaces_heads else {}, gates)

    def logits(self, task: Task, *listeners: Listener, copies: int = 1) -> Tensor:
        """Return [copy, row, choice] from one teacher-forced pass, whose taps go through `listeners` in order."""
        with self._passing(listeners):
            return self._forward(task, copies).float()

    def step_logits(self, task: Task, *listeners: Listener, copies: int = 1) -> Tensor:
        """Return the rows of `logits` that are steps of the answer: [copy, step, choice]."""
        logits, rows = self.logits(task, *listeners, copies=copies), self.answers.rows(task)
        return logits if len(rows) == logits.size(1) else logits[:, list(rows)]

    def write(self, prompt: Prompt, *listeners: Listener) -> tuple[int, ...]:
        """Return the tokens that the model writes."""
        with self._remembering:
            written = self._remembered.get(prompt) if self._remembered and not listeners else None
        if written is None:
            with self._without_gradients(), self._passing(listeners):
                written = tuple(self._write(prompt))
            stopped = len(written) < prompt.count and written[-1] not in prompt.ends
            with self._remembering:
                if self._remembered is not None and not listeners and not stopped:
                    self._remembered[prompt] = written
        return written

    def kept_recording(self, run: Run) -> Recorder | None:
        """Return what the Run kept of its reading of the text, unless the model has changed since."""
        version, recorder = run.kept or (None, None)
        return recorder if recorder and version == self.version else None

    def keep_answers(self) -> None:
        """From now on, remember the latest unedited answers that the model has written."""
        self._remembered = LRUCache(REMEMBERED)

    def forget(self) -> None:
        """Drop the answers that it has remembered."""
        if self._remembered is not None:
            self.keep_answers()

    def answer_rows(self, task: Task) -> Sequence[int]:
        """Return the rows of the logits that are steps of the answer, or refuse an input that gets no answer."""
        if not (rows := self.answers.rows(task)):
            raise InputError(say("error.lacks_answer", why=say(f"notice.{self.answers.lacking}")))
        return rows

    def gradients(self, number: Tensor, gates: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """Return the gradient of a number that came from `logits`, for each of the gates that listeners put in."""
        with self._passing(()):
            return torch.autograd.grad(number, gates, materialize_grads=True)

    @torch.no_grad()
    def answer(self, task: Task) -> Sequence[int]:
        """Return the unedited answer, as a choice for each of the last steps."""
        self.answer_rows(task)
        return task.answer or self.answers.chosen(task, self.step_logits(task)[0])

    @torch.no_grad()
    def states(self, task: Task, intervention: Intervention) -> tuple[dict[str, Tensor], Tensor]:
        """Return each stack's [depth, position, d_model], and the logits as [step, choice]."""
        self.require("states")
        logits = self.step_logits(task, self.editor(task, intervention), recorder := Recorder("state"))
        return {stack: torch.stack(each) for stack, each in recorder.states().items()}, logits[0]

    def require(self, ability: str) -> None:
        """Refuse, with this model's own reason, unless that field of `can` is True."""
        if ability != "states" and self.can.answers == "nothing":
            raise InputError(say("error.no_choice"))
        if not getattr(self.can, ability):
            raise InputError(say("error.no_patching" if ability == "patching" else "error.no_states"))

    def _without_gradients(self) -> AbstractContextManager[Any]:
        """Inference mode is quicker, but a tensor that a user's module kept from it would break its training."""
        return torch.no_grad() if self.shared else torch.inference_mode()

    @contextmanager
    def _passing(self, listeners: Sequence[Listener]) -> Iterator[None]:
        """Enter the listeners, and leave any autocast of the caller's. A module that enters its own still has that."""
        casting = torch.is_autocast_enabled(device := self.device.type)
        with listening(*listeners), torch.autocast(device, torch.bfloat16, enabled=False) if casting else nullcontext():
            yield

    @torch.no_grad()
    def _stand_ins(self, task: Task, intervention: Intervention) -> StandIns:
        """Return what replaces the heads that are patched or averaged. A patch's text is run with the other edits."""

        def outputs(task: Task, edits: Intervention) -> Callable[[str, int], Tensor]:
            self.logits(task, self.editor(task, edits), recorder := Recorder("heads"))
            return lambda kind, layer: recorder.seen[kind, layer, "heads"][0]

        found: dict[tuple[str, int, int], Tensor] = {}
        for text in {patch.text for patch in intervention.patches}:
            taken = outputs(self.alongside(task, text), replace(intervention, patches=()))
            for patch in (each for each in intervention.patches if each.text == text):
                found[patch.kind, patch.layer, patch.head] = taken(patch.kind, patch.layer)[patch.head]
        if intervention.mean_ablation and intervention.heads_off:
            unedited = outputs(task, UNEDITED)
            for off in intervention.heads_off:
                means = enumerate(self._mean_outputs(task, unedited(off.kind, off.layer)))
                found |= {(off.kind, off.layer, head): mean for head, mean in means if off.head in (head, None)}
        return found

    def _live(self, progress: Progress | None, stream: Stream | None) -> list[Listener]:
        layers = sum(count for count, _ in self.sizes.values())
        return [Live(layers, self._spell, progress, stream)] if progress or stream else []

    def _run(
        self,
        task: Task,
        intervention: Intervention | None,
        recorded: Recorder | None,
        details: bool = False,
        states: bool = False,
    ) -> Run:
        intervention = UNEDITED if intervention is None else intervention
        self.check(task, intervention)
        before = self._observe(task, UNEDITED, details, recorded)
        return self._edited(self._with_states(before, task) if states else before, task, intervention)

    def _edited(
        self,
        before: Run,
        task: Task,
        intervention: Intervention,
        along_new: bool = False,
        live: Sequence[Listener] = (),
    ) -> Run:
        """Return the edited Run: the answer written anew, and the maps along the earlier one or along that one."""
        if not intervention:
            return before
        editor, written, recorded = self.editor(task, intervention), None, None
        details = any(each.details for each in before.attention.values())
        if task.prompt and along_new:
            written, heard = self._write_on(before, task, editor, live)
            task = self._along(task, written)
            recorded = heard.joined(task)
        elif task.prompt:
            written, recorded = self._write_again(before, task, editor, live)
        edited = self._observe(task, intervention, details, recorded, editor, written)
        edited = replace(edited, before=before, kept=None)
        return self._with_states(edited, task) if before.hidden_states else edited

    def _write_on(
        self, before: Run, task: Task, editor: Editor, live: Sequence[Listener]
    ) -> tuple[tuple[int, ...], Transcript]:
        """Write under the edits, from the first row that they touch. Return the tokens, and what was heard."""
        assert task.prompt
        edits = editor.intervention
        heard = self._transcript(self.kept_recording(before), min(edits.first_row, task.first_step))
        if edits.sees_future:
            # There is no future to see while writing, so these steps are not the pass that the maps show.
            return self.write(task.prompt, self.editor(task, edits.while_writing), heard, *live), Transcript(())
        return self.write(task.prompt, editor, heard, *live), heard

    def _write_again(self, before: Run, task: Task, editor: Editor, live: Sequence[Listener]) -> Rewritten:
        """Write under the edits, and make as much of the pass along the earlier answer as can be had from that."""
        written, heard = self._write_on(before, task, editor, live)
        if written == task.answer:
            return Rewritten(written, heard.joined(task))
        if not (task.first_step and (text := heard.joined(self._along(task, written)))):
            return Rewritten(written, None)
        # The text has been read under these edits, so only the earlier answer is left to read.
        with self._without_gradients():
            self.logits(task, editor, heard := self._transcript(text, task.first_step))
        return Rewritten(written, heard.joined(task))

    def _along(self, task: Task, written: Sequence[int]) -> Task:
        """Return the task with these tokens as its answer."""
        assert task.target and task.answer and task.prompt
        if tuple(written) == task.answer:
            return task
        start = task.target[: -len(task.answer)]
        target = self._sentence(
            Sentence(start.text[: start.pieces[-1].end], start.pieces) if task.prompt.source else task.source, written
        )
        axes = axes_of(task.source, target) if task.prompt.source else {"decoder": (target[:-1], target[:-1])}
        return replace(task, target=target, answer=tuple(written), axes={kind: axes[kind] for kind in task.axes})

    def _with_states(self, run: Run, task: Task) -> Run:
        states, logits = self.states(task, run.intervention)
        hidden = {stack: as_array(each) for stack, each in states.items()}
        return replace(run, hidden_states=hidden, logits=as_array(logits))

    def _observe(
        self,
        task: Task,
        intervention: Intervention,
        details: bool,
        recorder: Recorder | None = None,
        editor: Editor | None = None,
        written: Sequence[int] | None = None,
    ) -> Run:
        """Return the Run along the task's answer. It takes one pass, unless `recorder` has heard all that is needed."""
        details = details and all(map(fits, task.shapes.values()))
        if recorder and not details:
            logits = recorder.seen.pop(LOGITS)[0].float().cpu()
        else:
            recorder = Recorder() if details else Recorder(*self._kept_names)
            with self._without_gradients():
                logits = self.step_logits(task, *[editor] if editor else [], recorder)[0].cpu()
        attention = {
            kind: recorder.attention(
                kind, heads_on(intervention, kind, *task.sizes[kind]), *texts, self.projection if details else None
            )
            for kind, texts in task.axes.items()
        }
        # A large model's tensors outside attention would double the Run.
        seen = recorder.seen.items() if details and self.can.textbook else ()
        run = Run(
            output="",
            language=self.can.languages[1] if len(self.can.languages) > 1 else None,
            source=task.source,
            target=task.target,
            attention=attention,
            intervention=intervention,
            tensors={site: as_array(x).copy() for site, x in seen if isinstance(x, Tensor)},
            picture=task.picture,
            task=task,
            kept=(self.version, recorder) if task.first_step and not details and not intervention else None,
        )
        run = self._with_doubts(run)
        run = self.answers.fill(run, task, logits) if len(logits) else with_notice(run, self.answers.lacking)
        if task.prompt and task.answer and (written or "target" not in task.keywords):
            run = self._with_written(run, task.prompt, written or task.answer)
        return self._finished(run, task)

    def _with_doubts(self, run: Run) -> Run:
        """Add the notices that any model can earn."""
        edits = run.intervention
        applies = {
            "english_only": self.can.languages[:1] == ("en",) and has_foreign_script(run.source.text),
            "blind_row": any(each.has_blind_row for each in run.attention.values()),
            "sees_future": edits.sees_future,
            "surprise": bool(edits.positions_off) or edits.temperature != 1 or (self.can.scaled and not edits.scaling),
            "replaced": edits.replaces_heads,
            "unscaled": not edits.scaling and not self.can.scaled,
        }
        return replace(run, notices={name: say(f"notice.{name}") for name, holds in applies.items() if holds})

    def _with_written(self, run: Run, prompt: Prompt, written: Sequence[int]) -> Run:
        """Return `run` with these tokens as its output."""
        # A plain text goes on for as many tokens as were asked for, and a reply may have been stopped on purpose.
        at_limit = prompt.source or (run.source.turns and len(written) == prompt.count)
        unfinished = bool(at_limit and prompt.ends) and written[-1] not in prompt.ends
        return with_notice(replace(run, output=self._spell(prompt, written)), "cut_off", unfinished, count=len(written))

    def _catch_up(self) -> None:
        """Before each request, drop or renew whatever was made from a model that may have changed since."""
        if self.shared:
            self.forget()
