"""Whether two spellings can be one person's name. Logins get reused, so a name is often all that tells people apart."""

import re
import unicodedata
from contextlib import suppress

# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ð": "d", "\u0131": "i", "þ": "th", "æ": "ae", "œ": "oe"})
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_GENERATIONS = {"jr", "sr", "ii", "iii", "iv"}
_CODE_PAGES = ("utf-8", "mac_roman", "iso8859_2", *(f"cp{number}" for number in range(1250, 1258)))


def are_alike(one: str, other: str) -> bool:
    """Case, accents, order, initials and further names do not matter."""
    spelt_out = (name.casefold().translate(_SPELT_OUT) for name in (one, other))
    return _agree(one, other) or _agree(*spelt_out) or is_misread(one, other)


def show_one_person(one: str, other: str) -> bool:
    """Stricter than `are_alike`: an initial, or a family name alone, fits too many people."""
    are_in_full = all(sum(len(word) > 1 for word in _words(name)) > 1 for name in (one, other))
    return bool(key(one)) and (key(one) == key(other) or (are_in_full and are_alike(one, other)))


def key(name: str) -> frozenset[str]:
    """The same for names that differ only in case, accents and order."""
    return frozenset(_words(name))


def says_more(new: str, old: str) -> bool:
    """Whether `new` adds a name to `old`, or spells out an initial."""
    new_words, old_words = _words(new), _words(old)
    return len("".join(new_words)) > len("".join(old_words)) and _is_within(old_words, new_words)


def is_misread(one: str, other: str) -> bool:
    """Whether they are the same bytes, read in two encodings."""
    if one.isascii() or other.isascii() or _words(one) == _words(other):
        return False
    return not _encodings(one).isdisjoint(_encodings(other))


def _encodings(name: str) -> set[frozenset[bytes]]:
    found = set()
    for code_page in _CODE_PAGES:
        with suppress(UnicodeError):
            found.add(frozenset(name.replace(",", " ").encode(code_page).split()))
    return found


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(_PLAIN)
    plain = re.sub("[\u0300-\u036f'\u2019]", "", letters)
    return "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in plain).split()


def _agree(one: str, other: str) -> bool:
    first, second = _words(one), _words(other)
    if _GENERATIONS.intersection(first) != _GENERATIONS.intersection(second):
        return False
    joined = {"".join(first[start:] + first[:start]) for start in range(len(first))}
    return "".join(second) in joined or _is_within(first, second) or _is_within(second, first)


def _is_within(few: list[str], many: list[str]) -> bool:
    """Whether each of the few words has its own match among the many."""
    unmatched = list(many)
    for word in sorted(few, key=lambda each: each not in many):
        matches = [each for each in unmatched if each == word or _is_initial(word, each) or _is_initial(each, word)]
        if not matches:
            return False
        unmatched.remove(word if word in matches else matches[0])
    return True


def _is_initial(letter: str, word: str) -> bool:
    return letter.isascii() and letter == word[0]
