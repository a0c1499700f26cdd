"""The order in which a newcomer takes the bundled lessons.

A lesson's id is its file's name. Links and saved votes hold that id, so it never changes, and the number in it says
nothing about the lesson's place in the course.
"""

PARTS = {
    "words": ("12-meaning", "11-it", "01-tokens"),
    "attention": (
        "21-query-key-value",
        "02-one-head",
        "04-word-order",
        "05-many-heads",
        "06-cross-attention",
        "07-causal-mask",
        "13-block",
    ),
    "chat": (
        "14-families",
        "15-byte-pairs",
        "16-sampling",
        "17-cache",
        "18-rotary",
        "19-grouped-keys",
        "09-not-explanation",
        "20-chat",
    ),
    "code": ("03-scaling", "08-padding", "10-find-the-bug"),
}
PART_OF = {lesson: part for part, lessons in PARTS.items() for lesson in lessons}
"""Every bundled lesson's part, in the order of the course."""
