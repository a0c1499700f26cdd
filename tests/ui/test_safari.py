"""What Safari drops without a word, and the tests' Chromium would never show."""

import re

from attention_lab.exports.page import STATIC


def test_the_styles_have_no_shorthand_for_text_decoration_and_a_prefix_for_user_select():
    styles = "".join(path.read_text(encoding="utf-8") for path in STATIC.rglob("*.css"))
    assert re.findall(r"text-decoration: [\w-]+ .*", styles) == []
    assert styles.count(" user-select: none") == styles.count("-webkit-user-select: none") > 0
