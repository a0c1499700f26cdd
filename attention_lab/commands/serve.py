"""The command with no subcommand, which serves the page."""

import ctypes
import gc
import platform
import signal
import threading
import time
from argparse import ArgumentParser, Namespace
from dataclasses import fields

import torch

from attention_lab.locales import say
from attention_lab.ui.web.options import Options

M_ARENA_MAX = -8
"""From glibc's malloc.h."""
TRIM_SECONDS = 3


def add_arguments(parser: ArgumentParser) -> None:
    """Declare a flag for each field of Options, which has the defaults."""
    parser.add_argument("--host", help=say("cli.host"))
    parser.add_argument("--port", type=int, help=say("cli.port"))
    parser.add_argument("--allow-training", action="store_true", help=say("cli.allow_training"))
    parser.add_argument("--password", help=say("cli.password"))
    parser.add_argument("--public", action="store_true", help=say("cli.public"))
    parser.add_argument("--lessons", metavar="FOLDER", help=say("cli.lessons"))
    parser.add_argument("--no-presets", dest="presets", action="store_false", help=say("cli.no_presets"))
    parser.add_argument("--model-memory", type=float, metavar="GB", help=say("cli.model_memory"))
    parser.add_argument("--root-path", metavar="PATH", help=say("cli.root_path"))
    parser.add_argument("--share", action="store_true", help=say("cli.share"))
    parser.add_argument("--no-browser", dest="open_browser", action="store_false", help=say("cli.no_browser"))


def _keep_heap_small(glibc: ctypes.CDLL) -> None:
    """Keep the server from growing all through a class, as glibc's malloc would have it do."""
    # It gives threads a heap each, up to eight a core, and what one heap has freed the others cannot use.
    glibc.mallopt(M_ARENA_MAX, 2)

    # It keeps freed memory that lies below anything in use. A long text leaves half a gigabyte of such holes.
    def trim() -> None:
        while True:
            time.sleep(TRIM_SECONDS)
            glibc.malloc_trim(0)

    threading.Thread(target=trim, name="trim", daemon=True).start()


def run(arguments: Namespace) -> int:
    """Serve until stopped. This server has the process to itself, and tunes it."""
    if platform.libc_ver()[0] == "glibc":
        _keep_heap_small(ctypes.CDLL(None))
    # Operations this small gain little from a second thread, and lose much when the browser needs that core.
    torch.set_num_threads(1)
    # Gradio takes seconds to import, and only the page needs it. What it makes is never garbage, so the collector is
    # kept from going through that: now, and later in the middle of someone's click.
    gc.disable()
    from attention_lab.ui.web.server import serve

    gc.freeze()
    gc.enable()
    # To be killed would otherwise leave the tunnel's process running.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    serve(arguments.model, block=True, **{each.name: getattr(arguments, each.name) for each in fields(Options)})
    return 0
