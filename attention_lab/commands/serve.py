"""With no subcommand: the page."""

from argparse import ArgumentParser, Namespace

from attention_lab.locales import say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help=say("cli.host"))
    parser.add_argument("--port", type=int, help=say("cli.port"))
    parser.add_argument("--allow-training", action="store_true", help=say("cli.allow_training"))
    parser.add_argument("--no-browser", action="store_true", help=say("cli.no_browser"))


def run(arguments: Namespace) -> int:
    # Importing Gradio takes seconds, and only the page needs it.
    from attention_lab.ui.server import serve

    serve(
        arguments.host,
        arguments.port,
        arguments.device,
        arguments.model,
        allow_training=arguments.allow_training,
        open_browser=not arguments.no_browser,
    )
    return 0
