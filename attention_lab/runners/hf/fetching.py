"""Turns a Hugging Face name into a folder on this machine. huggingface_hub is imported late, for a quick start."""

import glob
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext, suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any

from tqdm import tqdm

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.progress import Progress, counting

from . import snapshots
from .snapshots import check_files, is_damaged, small_files, weight_files

CONVERSION = "Adding `safetensors` variant of this model", "SFconvertbot"
"""The title and the author of the pull request in which the hub converts a model's weights."""
CONVERTED = "safetensors-conversion"
"""The name that the cache has for that pull request's commit, so that it is found again with no network."""


def fetch(name: str, report: Progress | None = None) -> Path:
    """Return the model's folder. A whole, sound copy needs no network, and any other is mended.

    `report` is told the bytes downloaded so far. With none, a progress bar goes to stderr.
    """
    folder, listed = _cached(name, "main") or _cached(name, CONVERTED) or (None, False)
    if folder and listed:
        return folder
    with nullcontext(report) if report else counting(desc=name, unit="B", unit_scale=True, delay=1) as reporting:
        download = _Download(name, reporting)
        try:
            return download.wait()
        # The hub's client passes on whatever its transports raise, which have no class in common.
        except Exception as error:
            if folder:
                return folder
            if isinstance(error, InputError):
                raise
            raise InputError(_explain(name, error, download.answered)) from error


def is_downloaded(name: str) -> bool:
    """Return whether the cache holds the model's weights in one file. This is quick, and does not check them."""
    from huggingface_hub import errors, try_to_load_from_cache

    with suppress(errors.HFValidationError):
        found = (try_to_load_from_cache(name, "model.safetensors", revision=each) for each in ("main", CONVERTED))
        return any(isinstance(each, str) for each in found)
    return False


def _cached(name: str, revision: str) -> tuple[Path, bool] | None:
    """Return a copy in which nothing is seen to be amiss, and whether the hub's list of its files is there to prove it.

    transformers keeps only the files that it was asked for, and often no list.
    """
    from huggingface_hub import errors, get_cached_repo_tree, snapshot_download

    try:
        folder = Path(snapshot_download(name, revision=revision, allow_patterns="config.json", local_files_only=True))
    except (errors.LocalEntryNotFoundError, errors.HFValidationError):
        return None
    sizes = {}
    with suppress(errors.CachedRepoTreeNotFoundError):
        sizes = {file.path: file.size for file in get_cached_repo_tree(name, revision=revision)}
    names = list(sizes) or [path.name for path in folder.iterdir()]

    def sound(files: list[str]) -> bool:
        return all((folder / file).exists() and not is_damaged(folder / file, sizes.get(file, 0)) for file in files)

    whole = sound(["config.json", *small_files(names)]) and sound(weight_files(names, folder))
    return (folder, bool(sizes)) if whole and (sizes or snapshots.matching(names, snapshots.READERS)) else None


class _Download:
    """Runs in a thread that can be left behind, because the client puts no time limit on listing a model's files."""

    def __init__(self, name: str, report: Progress) -> None:
        self.name, self.report = name, report
        self.answered, self.done, self.total = False, 0, 0
        self._past_listing = threading.Event()

    def wait(self) -> Path:
        from huggingface_hub import constants

        outcome: Future[Path] = Future()

        def work() -> None:
            try:
                outcome.set_result(self._model())
            except Exception as error:
                outcome.set_exception(error)
            self._past_listing.set()

        threading.Thread(target=copy_context().run, args=(work,), name="download", daemon=True).start()
        if not self._past_listing.wait(min(3 * constants.HF_HUB_ETAG_TIMEOUT, 600)):
            raise TimeoutError
        return outcome.result()

    def _model(self) -> Path:
        from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

        name, revision = self.name, "main"
        private, sizes = self._listing(revision)
        if snapshots.has_only_pickles(sizes):
            _, sizes = self._listing(revision := _conversion(name, private))
        check_files(sizes, name)
        if "config.json" not in sizes or not snapshots.has_weights(sizes):
            raise InputError(say("hf.no_safetensors" if "config.json" in sizes else "hf.no_config", name=name))
        # This is answered at once, where a download would sit out a rate limit for minutes and say nothing.
        get_hf_file_metadata(hf_hub_url(name, "config.json", revision=revision), timeout=constants.HF_HUB_ETAG_TIMEOUT)
        # The small files come first, because the index among them names the weights' shards.
        folder = self._files(revision, small_files(sizes), sizes)
        if lacking := set(weights := weight_files(sizes, folder)) - set(sizes):
            raise InputError(say("hf.incomplete", name=name, weight=min(lacking)))
        self.total = sum(sizes[file] for file in weights)
        folder = self._files(revision, weights, sizes, counted=True)
        if revision != "main":
            with suppress(OSError):
                (folder.parents[1] / "refs" / CONVERTED).write_text(folder.name)
        return folder

    def _listing(self, revision: str) -> tuple[bool, dict[str, int]]:
        """Return whether the model is private, and each file's size, or 0 where a mirror gives none."""
        from huggingface_hub import HfApi, constants

        limit = constants.HF_HUB_ETAG_TIMEOUT
        info = HfApi().model_info(self.name, revision=revision, files_metadata=True, timeout=limit)
        self.answered = True
        return bool(info.private), {file.rfilename: file.size or 0 for file in info.siblings}

    def _files(self, revision: str, files: list[str], sizes: dict[str, int], counted: bool = False) -> Path:
        """Download those that the cache lacks, and then again those that it holds damaged."""
        from huggingface_hub import snapshot_download

        for again in (False, True):
            options = {"allow_patterns": list(map(glob.escape, files)), "force_download": again}
            folder = Path(snapshot_download(self.name, revision=revision, tqdm_class=self._bar(counted), **options))
            if not (files := [file for file in files if is_damaged(folder / file, sizes[file])]):
                return folder
        raise InputError(say("hf.interrupted", name=self.name))

    def _bar(self, counted: bool) -> Any:
        """Return a class of progress bar that draws nothing, through which the client tells of its progress."""
        download = self

        class Bar(tqdm):
            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(*args, **options | {"disable": True})
                self.counts = counted and options.get("unit") == "B"
                download._past_listing.set()

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                if self.counts:
                    download._advance(int(self.n), int(self.total or 0))

        return Bar

    def _advance(self, done: int, total: int) -> None:
        """Report the further of the client's two counts, which are of the bytes received and of those written."""
        # This raises once Python is exiting, which would otherwise wait for the client's threads to finish.
        ThreadPoolExecutor(1).submit(int)
        if done > self.done:
            self.done = done
            self.report(done, max(done, total, self.total))


def _conversion(name: str, private: bool) -> str:
    """Find the pull request as transformers does: open, by the hub's bot, and one commit past `main`."""
    from huggingface_hub import HfApi

    hub = HfApi()
    (title, bot), main = CONVERSION, hub.list_repo_commits(name)[0].commit_id
    for request in hub.get_repo_discussions(name, discussion_type="pull_request", discussion_status="open"):
        converts = request.is_pull_request and request.status == "open" and request.title == title
        if converts and (private or request.author == bot):
            commits = hub.list_repo_commits(name, revision=request.git_reference)
            if [commit.commit_id for commit in commits[1:2]] == [main]:
                return str(request.git_reference)
    raise InputError(say("hf.not_converted", name=name))


def _explain(name: str, error: BaseException, answered: bool) -> str:
    """Return the message for a failure. `answered` says that the hub had been reached before this went wrong."""
    from huggingface_hub import errors
    from huggingface_hub.utils import httpx

    if isinstance(error, errors.LocalEntryNotFoundError):
        error = error.__cause__ or error
    status = getattr(getattr(error, "response", None), "status_code", 0)
    if isinstance(error, errors.GatedRepoError):
        return say("hf.gated", name=name)
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError) or (status == 404 and not answered):
        return say("error.no_model", name=name)
    if status == 429 or isinstance(error, errors.EgressLimitError):
        return say("hf.rate_limited", name=name)
    if status:
        return say("hf.hub_down" if status >= 500 else "hf.refused", name=name, status=status)
    if isinstance(error, httpx.ReadTimeout | TimeoutError):
        return say("hf.stalled", name=name)
    if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
        return say("hf.cannot_save", name=name, reason=error.strerror)
    if isinstance(error, errors.OfflineModeIsEnabled):
        return say("hf.offline", name=name)
    return say("hf.interrupted" if answered else "hf.no_network", name=name)
