"""`evaluate`: a model's scores on the user's file."""

import re
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import cast

from pydantic import TypeAdapter, ValidationError

from attention_lab.figures.curves import Series, curves
from attention_lab.locales import say
from attention_lab.model import InputError, Tokenizer, listening
from attention_lab.runners.loading import locate
from attention_lab.runners.own.limits import read_limits, without_capitals
from attention_lab.runs.intervention import Head, Intervention, Kind
from attention_lab.training.ablation import file_editor, pruned_scores
from attention_lab.training.data.corpus import read_corpus
from attention_lab.training.data.examples import fit
from attention_lab.training.evaluation import aligned, scored
from attention_lab.training.learners.starting import saved_learner
from attention_lab.writing import check_writable, write_file

from .data_options import add_data_arguments, layout_of


def add_arguments(parser: ArgumentParser) -> None:
    add_data_arguments(parser)
    group = parser.add_argument_group(say("cli.edits"))
    group.add_argument("--off", nargs="+", action="extend", default=[], metavar="HEAD", help=say("cli.off"))
    group.add_argument("--edit", default="{}", metavar="JSON", help=say("cli.edit"))
    group.add_argument("--prune", nargs="?", type=Path, const="pruning.html", metavar="PLOT", help=say("cli.prune"))
    group.add_argument("--seed", type=int, default=0, help=say("cli.prune_seed"))
    group.add_argument("--overwrite", action="store_true", help=say("cli.prune_overwrite"))


def run(arguments: Namespace) -> int:
    if not arguments.model:
        raise InputError(say("evaluate.no_model"))
    if arguments.prune:
        if arguments.prune.suffix.lower() != ".html":
            raise InputError(say("evaluate.not_html", path=arguments.prune))
        check_writable(arguments.prune, arguments.overwrite)
    edit = _intervention(arguments)
    learner = saved_learner(arguments.model, arguments.device)
    editors = [file_editor(learner.tapped(), edit)] if edit else []
    labels = learner.labels
    layout = replace(layout_of(arguments), labelled=bool(labels), languages=learner.languages, labels=labels)
    corpus = read_corpus(arguments.files, layout)
    for note in corpus.notes:
        print(note, file=sys.stderr)
    pairs = corpus.pairs
    if isinstance(learner.tokenizer, Tokenizer) and read_limits(locate(arguments.model)).lower_capitals:
        pairs = [(without_capitals(text, learner.tokenizer), answer) for text, answer in pairs]
    fitted = fit(learner, pairs)
    with listening(*editors):
        print(fitted.counted("evaluate.examples"), scored(learner, fitted.pairs), sep="\n", flush=True)
    if arguments.prune:
        scores = pruned_scores(learner, fitted.pairs, edit, arguments.seed)
        _report(scores, say("evaluate.accuracy_axis") if labels else "BLEU", arguments.prune, arguments.overwrite)
    return 0


def _intervention(arguments: Namespace) -> Intervention:
    try:
        edit = TypeAdapter(Intervention).validate_json(arguments.edit, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(say("evaluate.bad_edit", reason=" ".join([*map(str, first["loc"]), first["msg"]]))) from error
    return replace(edit, heads_off=[*edit.heads_off, *map(_head, arguments.off)])


def _head(name: str) -> Head:
    if not (parts := re.fullmatch(r"(\w+)\.(\d+)(?:\.(\d+))?", name)):
        raise InputError(say("evaluate.bad_head", name=name))
    return Head(cast(Kind, parts[1]), int(parts[2]), int(parts[3]) if parts[3] else None)


def _report(scores: dict[int, list[float]], measure: str, path: Path, overwrite: bool) -> None:
    """Print the table and then save the plot, so that the work is not lost if the plot cannot be written."""
    titles = [say(f"evaluate.{name}") for name in ("heads_off", "ranked", "shuffled")]
    rows = [[str(count), *(f"{score:.1f}" for score in both)] for count, both in scores.items()]
    print("", aligned([titles, *rows]), sep="\n")
    lines = [Series(name, list(scores), [both[at] for both in scores.values()]) for at, name in enumerate(titles[1:])]
    write_file(path, curves(lines, titles[0], measure).to_html().encode(), overwrite)
    print(say("evaluate.plotted", path=path))
