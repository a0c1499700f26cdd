"""A page that cannot start says so, in the visitor's language."""

import pytest

from attention_lab.locales import messages


@pytest.mark.parametrize(
    ("locale", "lost", "cause"),
    [("uk-UA", None, "CSS :has(a)"), ("de-DE", "header.js", "shell.js"), ("en-GB", "plotly.min.js", "plotly.min.js")],
)
def test_an_old_browser_or_a_lost_file_gets_a_message_and_not_an_empty_page(browser, address, locale, lost, cause):
    with browser.new_context(locale=locale) as context:
        if lost:
            context.route(f"**/_lab/**/{lost}", lambda route: route.abort())
        else:
            context.add_init_script("CSS.supports = (condition) => !condition.includes(':has')")
        page = context.new_page()
        page.goto(address, timeout=90_000)
        told = page.locator(".shell[role=alert]").inner_text(timeout=90_000)
    assert told.startswith(messages("en" if lost else "uk")["boot.failed"]) and cause in told
