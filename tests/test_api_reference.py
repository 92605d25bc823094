"""The API reference lists every public name, and the examples in its docstrings run."""

import doctest
import inspect
import re
from pathlib import Path

import pytest
from pretrained import require_models

import hubless

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/api.md").read_text("utf-8")
CALLS = [name for name in hubless.__all__ if not name.endswith(("Error", "Warning"))]


@pytest.fixture(scope="module")
def namespace(tmp_path_factory):
    folder, names = tmp_path_factory.mktemp("api"), {}
    (folder / "examples").symlink_to(ROOT / "examples")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
        yield names


def test_the_page_lists_every_public_name():
    assert sorted(re.findall(r"^::: hubless\.(\w+)", PAGE, re.MULTILINE)) == sorted(hubless.__all__)


@pytest.mark.parametrize("name", CALLS)
def test_the_example_of_a_docstring_runs(name, namespace):
    text = inspect.getdoc(getattr(hubless, name))
    require_models(*re.findall(r"sentence-transformers/[\w-]+", text))
    example = doctest.DocTestParser().get_doctest(text, namespace, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("name", CALLS)
def test_a_docstring_names_every_parameter(name):
    call = getattr(hubless, name)
    words = set(re.findall(r"\w+", call.__doc__))
    if name == "VectorFile":  # which refers to the options of `read_vectors`
        words |= set(inspect.signature(hubless.read_vectors).parameters)
    assert set(inspect.signature(call).parameters) <= words
