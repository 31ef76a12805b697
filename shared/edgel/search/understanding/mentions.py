"""The runs of a query's words that name something which the library's files have."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from edgel.schema.facts import FactName
from edgel.schema.filters import Filters
from edgel.search.understanding.dates import date_phrases
from edgel.search.understanding.subjects import is_common
from edgel.search.understanding.vocabulary import (
    DEFINITE,
    ENGLISH,
    FILLERS,
    INDEFINITE,
    KIND_NAMED,
    PREPOSITIONS,
    SMALL_WORDS,
)
from edgel.store.segments.columns import Mask
from edgel.store.snapshot import Snapshot
from edgel.store.tables import text_search
from edgel.store.tables.filtering import passing
from edgel.text_index.index import Label, phrase
from edgel.text_index.tokens import QUOTED, key_of, located_words, quoted_and_rest, words_of

_MOST_WORDS = 64
_LONGEST_LABEL_WORDS = 8
# With more other words than this, the query is a sentence, and grammar decides what is a fact.
_FEW_WORDS = 2
_FRAMING = PREPOSITIONS | DEFINITE | FILLERS


@dataclass
class Mention:
    span: range
    """Positions among the query's words."""
    fact: FactName | None = None
    """None for a keyword, a person or a folder."""
    value: str = ""
    labels: list[Label] = field(default_factory=list)
    files: Mask | None = None
    """Those of a date or a kind."""


class Mentions:
    def __init__(self, snapshot: Snapshot, text: str, literal_parts: Sequence[str]) -> None:
        self._snapshot, self._text = snapshot, text
        self._tokens = located_words(text)[:_MOST_WORDS]
        self.words = [token.word for token in self._tokens]
        quotes = list(QUOTED.finditer(text))
        self.quoted = quoted_and_rest(text)[0]
        self.absent_dates: list[str] = []
        self._taken = {
            at
            for at, token in enumerate(self._tokens)
            if any(quote.start() < token.start < quote.end() for quote in quotes)
        }
        literal = set(map(key_of, literal_parts))
        self._literal = {at for span in self._spans() if self._key(span) in literal for at in span}
        self._taken |= self._literal
        candidates = list(self._longest_first())
        self._mentioned = {at for each in candidates for at in each.span}
        self._in_facts = {at for each in candidates if each.fact for at in each.span}
        self.found = sorted(filter(self._is_meant, candidates), key=lambda each: each.span.start)

    def typed(self, span: range) -> str:
        return self._text[self._tokens[span[0]].start : self._tokens[span[-1]].stop]

    @cached_property
    def subject(self) -> str:
        """The text without its dates, places, cameras and kinds, unless that leaves nothing."""
        says_nothing = SMALL_WORDS.issuperset(self.words[at] for at in self._kept)
        if says_nothing or len(self._kept) == len(self.words):
            return self._text
        text = list(self._text)
        for at in set(range(len(self.words))).difference(self._kept):
            _, start, stop = self._tokens[at]
            text[start:stop] = " " * (stop - start)
        return " ".join(piece for piece in "".join(text).split() if words_of(piece)).strip(",;")

    @property
    def subject_words(self) -> list[str]:
        """The words of `subject` that may also be looked up, less the small ones at either end."""
        words = [self.words[at] for at in self._kept if at not in self._literal]
        content = [at for at, word in enumerate(words) if word not in SMALL_WORDS]
        return words[content[0] : content[-1] + 1] if content else words

    @property
    def accounts_for_all(self) -> bool:
        found = {at for each in self.found for at in each.span}
        return all(at in found or word in SMALL_WORDS for at, word in enumerate(self.words))

    @cached_property
    def _kept(self) -> list[int]:
        dropped: set[int] = set()
        for mention in (each for each in self.found if each.fact):
            before, after = mention.span.start - 1, mention.span.stop
            while before >= 0 and self.words[before] in _FRAMING:
                before -= 1
            # "screenshots of a map"
            while before < 0 and self._word(after) in PREPOSITIONS | FILLERS:
                after += 1
            dropped.update(range(before + 1, after))
        return [at for at in range(len(self.words)) if at not in dropped]

    def _longest_first(self) -> Iterator[Mention]:
        """Each word belongs to one mention at most, which has every reading of its words."""
        by_span = {each.span: each for each in (*self._kinds(), *self._dates())}
        keys = {span: self._key(span) for span in self._spans()}
        named = text_search.labels_named(self._snapshot, keys.values())
        for span, key in keys.items():
            if labels := named[key]:
                mention = by_span.setdefault(span, Mention(span))
                mention.labels = labels
                if not mention.fact:
                    _name_the_fact(mention)
        for span in sorted(by_span, key=len, reverse=True):
            if self._taken.isdisjoint(span):
                self._taken.update(span)
                mention = by_span[span]
                if mention.fact:  # The folder "Lisbon trip" fits "Lisbon" too.
                    query = phrase(self.words[span.start : span.stop])
                    more = text_search.labels_matching(self._snapshot, query)
                    mention.labels += [each for each in more if each.field not in _FACT_FIELDS]
                yield mention

    def _spans(self) -> Iterator[range]:
        for start in range(len(self.words)):
            for stop in range(start + 1, min(start + _LONGEST_LABEL_WORDS, len(self.words)) + 1):
                if not SMALL_WORDS.issuperset(self.words[start:stop]):
                    yield range(start, stop)

    def _dates(self) -> Iterator[Mention]:
        catalogue = self._snapshot.catalogue
        for start, stop, days in date_phrases(self.words, datetime.date.today()):
            files = catalogue.where(days.files_in) & catalogue.indexed
            if files.any():
                yield Mention(range(start, stop), "date", days.name, files=files)
            elif start not in self._taken and (stop - start > 1 or not days.name.isalpha()):
                self.absent_dates.append(days.name)

    def _kinds(self) -> Iterator[Mention]:
        for span in self._spans():
            if kind := KIND_NAMED.get(self._key(span)):
                files = passing(self._snapshot, Filters(kind=kind))
                if files.any():
                    yield Mention(span, "kind", kind, files=files)

    def _is_meant(self, mention: Mention) -> bool:
        """Whether a mention names a fact, and is no part of a description: "a man reading"."""
        start, stop = mention.span.start, mention.span.stop
        content = {at for at, word in enumerate(self.words) if word not in SMALL_WORDS}
        others = content - self._mentioned
        is_alone = content <= self._in_facts.union(mention.span)
        if is_alone or (mention.fact and not others):
            return True
        own = self.words[start:stop]
        if not "".join(own).isalpha() or (mention.fact == "place" and not all(map(is_common, own))):
            return True
        opener = start - 1
        while not (self._ends_a_phrase(opener) or self.words[opener] in DEFINITE | INDEFINITE):
            opener -= 1
        has_article = not (self._ends_a_phrase(opener) or self.words[opener] in ("my", "our"))
        is_first, is_last = self._ends_a_phrase(start - 1), stop == len(self.words)
        if not (mention.fact or len(mention.span) > 1):
            is_name = (is_first or is_last) and _may_be_a_name(own[0], mention.labels)
            return not has_article and (len(others) <= _FEW_WORDS or is_name)
        # Names may take the definite article: "with the Nikon", "at the harbour festival".
        is_first |= self._word(start - 1) in DEFINITE and self._ends_a_phrase(start - 2)
        stands_alone = is_first and (self._ends_a_phrase(stop) or self.words[stop] in SMALL_WORDS)
        is_short = len(others) <= _FEW_WORDS and not has_article
        is_at_an_end = start == 0 or (is_last and self._word(start - 1) not in INDEFINITE)
        return stands_alone or is_short or is_at_an_end

    def _ends_a_phrase(self, at: int) -> bool:
        # Without its accent, the preposition of "plage à Nice" is the article of "a nice dog".
        if self._word(at) == "a":
            return at > 0 and at + 1 in self._in_facts and ENGLISH.isdisjoint(self.words)
        outside = not 0 <= at < len(self.words)
        return outside or self.words[at] in PREPOSITIONS or self._is_a_date(at)

    def _is_a_date(self, at: int) -> bool:
        return at in self._mentioned and self.words[at].isdigit()

    def _word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def _key(self, span: range) -> str:
        return " ".join(self.words[span.start : span.stop])


_FACT_FIELDS: tuple[FactName, ...] = ("place", "camera")


def _may_be_a_name(word: str, labels: Sequence[Label]) -> bool:
    first_names = [words_of(label.text)[0] for label in labels if label.field == "person"]
    return word in first_names or not is_common(word)


def _name_the_fact(mention: Mention) -> None:
    for fact in _FACT_FIELDS:
        if names := sorted({label.text for label in mention.labels if label.field == fact}):
            mention.fact, mention.value = fact, " or ".join(names)
            return
