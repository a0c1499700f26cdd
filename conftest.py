"""`--full` adds the slow tests: real Hugging Face models, real training, the lesson walk and the wheel."""

import gc

# With torch, transformers and Gradio imported, the usual threshold spends a twentieth of the time on collections.
gc.set_threshold(50_000)


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked `full`")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]
