"""Text as TF-IDF of its words and pairs of words, and the linear scores that a model keeps."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

FEWEST_ROWS = 5  # that must use a word, so that a model gives away no rare name or number
_SHORT = 200  # characters on average; in longer texts, pieces are slow and add nothing
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, so each character is a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_SIGNS = "!?\u2600-\u27bf\U0001f300-\U0001faff"  # with emoji


class Words(NamedTuple):
    """Score k of a text is its TF-IDF vector times `weights[k]`.

    The terms, and then the pieces of words, each make a part of that vector with length 1.
    """

    terms: tuple[str, ...] = ()  # words and pairs of words
    pieces: tuple[str, ...] = ()  # they stand in for rare words, in short texts
    idf: tuple[float, ...] = ()
    weights: tuple[tuple[float, ...], ...] = ()

    @classmethod
    def learn(cls, texts: Sequence[str], most: int) -> tuple["Words", Any]:
        """Without weights, and with the texts' vectors. ValueError if no word is common enough."""
        is_short = np.mean([len(text) for text in texts]) <= _SHORT
        counters = [_terms(), _pieces()][: 1 + is_short]
        settings = {"min_df": FEWEST_ROWS, "max_features": most // len(counters)}
        vectors = _joined([c.set_params(**settings).fit_transform(texts) for c in counters])
        names = [tuple(counter.get_feature_names_out().tolist()) for counter in counters]
        idf = np.concatenate([counter.idf_ for counter in counters]).round(4)
        return cls(names[0], names[1] if is_short else (), tuple(idf.tolist())), vectors

    def vectors(self, texts: Sequence[str]) -> Any:
        """[row, term or piece], sparse."""
        parts, idfs = [], np.split(self.idf, [len(self.terms)])
        for make, known, idf in zip(
            (_terms, _pieces), (self.terms, self.pieces), idfs, strict=True
        ):
            if known:
                counter = make(vocabulary=known)
                counter.idf_ = idf
                parts.append(counter.transform(texts))
        return _joined(parts)

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """[row, score]"""
        return self.vectors(texts) @ np.array(self.weights).T

    def strongest(self, texts: Any, scores: Any, signs: Any, count: int = 3) -> list[str]:
        """For each text, the terms that most move its one of the `scores` the way of its sign."""
        vectors, weights, found = self.vectors(texts), np.array(self.weights), []
        names = [*self.terms, *((piece,) for piece in self.pieces)]
        terms_of, pieces_of = _terms().build_analyzer(), cache(_pieces().build_analyzer())
        for row, (text, score, sign) in enumerate(zip(texts, scores, signs, strict=True)):
            own = slice(*vectors.indptr[row : row + 2])
            sizes = sign * vectors.data[own] * weights[score, vectors.indices[own]]
            by_name = defaultdict(
                float, zip((names[k] for k in vectors.indices[own]), sizes, strict=True)
            )
            pushes = {
                term: by_name[term] + sum(by_name[p,] for p in pieces_of(term) if " " not in term)
                for term in terms_of(text)
            }
            best = sorted((term for term in pushes if pushes[term] > 0), key=lambda t: -pushes[t])
            shown = (re.sub(f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])", "", t) for t in best[:count])
            found.append(", ".join(shown) or "(no telling word)")
        return found


def _terms(**settings: Any) -> Any:
    return _vectoriser(preprocessor=_folded, token_pattern=_word(), ngram_range=(1, 2), **settings)


def _pieces(**settings: Any) -> Any:
    return _vectoriser(preprocessor=_only_words, analyzer="char_wb", ngram_range=(2, 4), **settings)


def _vectoriser(**settings: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

    return TfidfVectorizer(sublinear_tf=True, **settings)


def _joined(parts: list[Any]) -> Any:
    from scipy.sparse import hstack  # slow to import

    return hstack(parts, "csr")


def _only_words(text: str) -> str:
    return " ".join(re.findall(_word(), _folded(text)))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


@cache
def _word() -> str:
    """To Python the vowel signs of Hindi and other scripts are no letters, so they are listed."""
    marks = "".join(c for c in map(chr, range(0x300, 0xAB00)) if unicodedata.category(c)[0] == "M")
    letter = rf"(?:[^\W{_UNSPACED}]|[{marks}])"
    return rf"[{_UNSPACED}][{marks}]*|[{_SIGNS}]|{letter}+(?:'{letter}+)?"
