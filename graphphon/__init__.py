"""Speech corpora as property graphs in Parquet, with aligned eigenmaps and exemplar memories.

>>> import graphphon as gp
>>> corpus = gp.import_corpus("aligned/", "study.gp")
>>> corpus.tokens("phone = 'T' AND word_initial").table("talker", "word", "duration")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from graphphon.errors import AnalysisError, GraphphonError, InputError, QueryError, StoreError

if TYPE_CHECKING:
    from graphphon.acoustics.excitation import excitation_patterns
    from graphphon.aligning.run import align
    from graphphon.corpus.corpus import Corpus, open
    from graphphon.corpus.importing import import_corpus
    from graphphon.corpus.selection import Selection
    from graphphon.eigenmap.estimator import AlignedEigenmap
    from graphphon.exemplar.memory import ExemplarMemory
    from graphphon.models.features.named import FeatureSet
    from graphphon.parallel.executor import cluster
    from graphphon.report.page import write_report
    from graphphon.studies.demo import demo_corpus

# Loaded on first use, so that importing the package costs nothing.
_HOMES = {
    "AlignedEigenmap": "eigenmap.estimator",
    "Corpus": "corpus.corpus",
    "ExemplarMemory": "exemplar.memory",
    "FeatureSet": "models.features.named",
    "Selection": "corpus.selection",
    "align": "aligning.run",
    "cluster": "parallel.executor",
    "demo_corpus": "studies.demo",
    "excitation_patterns": "acoustics.excitation",
    "import_corpus": "corpus.importing",
    "open": "corpus.corpus",
    "write_report": "report.page",
}

__all__ = [
    "AlignedEigenmap",
    "AnalysisError",
    "Corpus",
    "ExemplarMemory",
    "FeatureSet",
    "GraphphonError",
    "InputError",
    "QueryError",
    "Selection",
    "StoreError",
    "align",
    "cluster",
    "demo_corpus",
    "excitation_patterns",
    "import_corpus",
    "open",
    "write_report",
]


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version("graphphon")
    if name not in _HOMES:
        raise AttributeError(f"module 'graphphon' has no attribute {name!r}")
    return getattr(import_module(f"graphphon.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
