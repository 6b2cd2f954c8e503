"""Takes out of a line what differs between two nights by itself: times, temporary names, job numbers and progress."""

import re
from collections.abc import Sequence

WIDTH = 4000  # of a line, as far as it is compared piece by piece

_MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
# Each is bounded and stays within a line, so the time is linear however long a line is. A mask runs only on text that
# holds one of its words.
_MASKS = [
    (words, re.compile(pattern, re.MULTILINE), replacement)
    for words, pattern, replacement in (
        ((":",), rf"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|{_MONTHS})\b(?=,? +(?:\d|{_MONTHS}))", "#"),
        (("tmp", "temp", "Temp"), r"(/(?:var/)?(?:tmp|_?temp|Temp)[/.])[^\s/'\":,)]{1,200}", r"\1#"),
        (
            ("mp", "cmTC", "Try", "conf"),
            r"\b(tmp|[tT]emp|cmTC|TryCompile|conf|conftest)[._-]?(?=[a-z]{0,12}[A-Z\d])\w{4,12}\b",
            r"\1#",
        ),
        (("/build/", "/resolver-", "/apt"), r"(/build/[\w.+-]{1,80}|/resolver|/apt-[\w-]{1,20})-\w{6}\b", r"\1-#"),
        (("pip-", "ZZ"), r"\b(pip-[a-z-]{1,30}-)\w{8}\b", r"\1#"),
        (("-",), r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "#"),
        (("",), r"(?<![0-9A-Za-z])(?:0x[0-9a-fA-F]{1,16}|(?=[a-f]{0,12}\d)[0-9a-f]{6,128})(?![0-9A-Za-z])", "#"),
        (("",), r"\d[\d.,:]*(?:_\d+)?", "#"),
        (("#",), r"(?:# ?(?:[kKMG]i?B?|B|bytes|ms|[smh]|min(?:ute)?s?|sec(?:ond)?s?)(?:/s|ps)?\b ?)+", "# "),
        (("..", "==", "##", "--", "__"), r"([.=#_-])\1+", r"\1\1"),
        (("[",), r"^\[[ #%/]{1,20}\]", ""),
        (("-j", "jobs"), r"(?<=\s)(?:-j ?#|--jobserver-\w{1,9}=\S{1,99})", ""),
    )
]
_PROGRESS = re.compile(r"#%|^(?:Progress\(#\)|Download(?:ing|ed)from|Get:#|#K\.\.)|^[^A-Za-z]*$")


def masked(lines: Sequence[str]) -> list[str]:
    """What is left of each line, without white space. A line that only shows progress is left empty."""
    distinct = list(dict.fromkeys(lines))
    text = "\n".join(distinct)
    for words, pattern, replacement in _MASKS:
        if any(word in text for word in words):
            text = pattern.sub(replacement, text)
    keys = dict(zip(distinct, text.replace(" ", "").replace("\t", "").split("\n"), strict=False))
    return [keys[line] for line in lines]


def is_progress(key: str) -> bool:
    return bool(_PROGRESS.search(key, 0, 300))
