import attention_lab as lab

TEXT = "My sister bought a red car yesterday."


def test_the_tour_says_where_query_key_and_value_come_from_and_ends_at_lesson_1(user, translator):
    user.page.set_viewport_size({"width": 390, "height": 700})
    user.restart(newcomer=True)
    user.type(TEXT)
    user.click(".tour-offer .primary")
    told = []
    for _ in range(9):
        told.append(user.text(".tour .story-caption"))
        assert user.page.evaluate("document.documentElement.scrollWidth") <= 390
        user.button("Next")
    for part, said in zip(("query", "key", "value"), (told[2], told[3], told[6]), strict=True):
        assert all(word in said for word in (part, "vector", "matrix")), said
    run = translator.run(TEXT)
    assert f"{sum(each.on.size for each in run.attention.values())} heads" in told[8]
    user.button("car")
    edited = translator.run(
        TEXT, intervention=lab.Intervention(hidden=[lab.Key("encoder", run.source.labels.index("car"))])
    )
    assert user.text(".tour .now") == edited.output != run.output and "answer changed" in user.text(
        ".tour .story-caption"
    )
    assert user.tab.locator(".tour .note del").count() and not user.tab.locator(".tour .note mark").count()
    user.button("Lesson 1")
    user.page.locator(".lesson h2").wait_for()


def test_the_tour_starts_from_any_state_and_leaves_it_as_it_was(user):
    user.choose("Decoder")
    user.click("text=Write the answer")
    user.type("Ich sehe Tee.", into="Your answer")
    before = user.state
    user.type("")
    user.click(".tour-opener")
    assert "of its attention" in user.text(".tour .story-caption") and not user.control("Sentence").count()
    assert not user.is_faded(".tour .drawn")
    user.press("Escape")
    assert user.state == before and user.control("Sentence").input_value() == ""
    assert user.control("Your answer").input_value() == "Ich sehe Tee."


def test_the_tour_is_offered_once(user):
    user.restart(newcomer=True)
    assert user.tab.locator(".tour-offer").is_visible()
    user.restart(newcomer=True, remembering=True)
    assert not user.tab.locator(".tour-offer").count() and user.tab.locator(".tour-opener").is_visible()
