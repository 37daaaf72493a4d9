import ast
import subprocess
import sys
from pathlib import Path

import symlogdens

PACKAGE = Path(symlogdens.__file__).parent
ORDER = ["errors", "limits", "candidates", "exact", "data", "moments", "forms", "density", "joint"]
ORDER += ["estimators", "output", "cli", "__main__"]


def test_imports_run_one_way():
    """Only `output` may be imported from below, and then only inside a function."""
    backward = []
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        layer, tree = path.relative_to(PACKAGE).parts[0].removesuffix(".py"), ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("symlogdens."):
                target = node.module.split(".")[1]
                if ORDER.index(target) > ORDER.index(layer) and (target != "output" or node in tree.body):
                    backward.append((path.name, node.module))
    assert not backward


def test_a_fit_loads_no_heavy_library():
    script = """import sys, numpy, symlogdens
symlogdens.fit(numpy.random.default_rng(0).normal(size=100)).latex()
print(*{"matplotlib", "polars", "dask", "sklearn"} & set(sys.modules))"""
    run = subprocess.run([sys.executable, "-c", script], cwd=PACKAGE.parent, capture_output=True, check=True)
    assert run.stdout.strip() == b""
