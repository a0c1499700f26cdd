"""English under each German word of the answer."""

from attention_lab.analysis.glosses import gloss


def glosses(user, inside):
    """Each word with what is really painted under it."""
    read = "words => words.map(word => [word.textContent, JSON.parse(getComputedStyle(word, '::after').content)])"
    return dict(user.tab.locator(f".answer {inside} .glossed").evaluate_all(read))


def test_each_word_has_its_gloss_before_and_after_an_edit_and_an_unknown_word_is_marked(user):
    user.choose("Cut")
    user.click_cell(-0.8, 5)
    assert glosses(user, ".was") == {word: gloss(word) for word in ("Ich", "habe", "den", "Hund", "gesehen")}
    assert "dog" in glosses(user, ".was")["Hund"] and "Hund" not in glosses(user, ".now") != {}
    user.type("Zorblatz is here.")
    assert "not known" in glosses(user, ".now").values() and user.tab.locator(".glossed.unknown").count()
    user.select("Model", "Classify sentiment")
    assert not user.tab.locator(".glossed").count() and not user.control("English under each word").count()


def test_switching_them_off_holds_on_other_tabs_in_a_link_and_on_the_next_visit(user):
    user.open("Masks")
    user.open("Explore", "English under each word")
    link = user.link
    assert not user.page.locator(".glossed").count()
    user.open("Positions", "Word order")
    assert not user.page.locator(".glossed").count()
    assert user.page.evaluate("localStorage.getItem('attention-lab.glosses')") == "off"
    user.restart(link)
    assert not glosses(user, ".now") and not user.control("English under each word").is_checked()
