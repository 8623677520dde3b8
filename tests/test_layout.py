"""import-linter checks the floors. These are the rest of the layout's rules."""

from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

PACKAGE = Path(__file__).parents[1] / "graphphon"


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("graphphon", exclude_type_checking_imports=True, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100


def test_no_package_has_over_15_percent_of_the_lines():
    lines = Counter()
    for path in PACKAGE.rglob("*.py"):
        lines[path.relative_to(PACKAGE).parts[0]] += len(path.read_text("utf-8").splitlines())
    name, most = lines.most_common(1)[0]
    assert most <= 0.15 * lines.total(), name
