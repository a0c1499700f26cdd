"""The glossary, and the words that explain themselves."""

from attention_lab.figures.theme import PALETTES
from attention_lab.locales import messages

MARKED = """async text => {
    const load = name => import(new URL(`_lab/${name}.js`, document.baseURI));
    const [{html, render}, {Explained}] = await Promise.all(["vendor/preact", "widgets/terms"].map(load));
    const line = document.querySelector("[role=tabpanel]").appendChild(document.createElement("p"));
    render(html`<${Explained} text=${text} />`, line);
    const terms = [...line.children].map(each => [each.dataset.id, each.textContent, getComputedStyle(each).color]);
    return [line.textContent, terms];
}"""


def test_a_term_is_marked_once_as_a_whole_word_and_in_the_figures_colour(user):
    text = "A monkey's <b>key-value cache</b> has keys, keys and Values for a query. Use top-p after <s>."
    shown, terms = user.page.evaluate(MARKED, text)
    assert shown == text
    assert {name: words for name, words, _ in terms} == {
        "cache": "key-value cache",
        "key": "keys",
        "value": "Values",
        "query": "query",
        "top_p": "top-p",
        "start": "<s>",
    }
    colours = {name: colour for name, _, colour in terms}
    for part in ("query", "key", "value"):
        assert colours[part] == f"rgb{tuple(bytes.fromhex(getattr(PALETTES['light'], part)[1:]))}"


def test_a_tap_explains_a_term_and_the_glossary_has_them_all(user):
    user.open("Masks")
    user.click(".guide .term[data-id=weight]")
    assert messages()["term.weight"] in user.page.locator(".term-bubble").inner_text()
    user.page.get_by_role("button", name="Glossary").click()
    listed = user.page.get_by_role("dialog").locator("li b")
    listed.first.wait_for()
    titles = [text for key, text in messages().items() if key.startswith("term.") and key.endswith(".title")]
    assert sorted(listed.all_inner_texts()) == sorted(titles)
    user.press("Escape")
    assert not user.page.get_by_role("dialog").count()
