import re
from pathlib import Path

import kinds
import pytest
import rensha

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "python.md").read_text()
EXAMPLES = re.findall(
    r"^```python\n(.*?)^```",
    PAGE + "".join((DOCS / f"{name}.md").read_text() for name in ("features", "flow", "stereo", "segment")),
    re.MULTILINE | re.DOTALL,
)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_example_runs(example: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    if "import torch" in example:
        kinds.load("torch-cuda" if "torch.cuda.graph" in example else "torch-cpu")
    monkeypatch.chdir(tmp_path)
    photo = rensha.resize(kinds.noise((60, 80, 3)), (320, 240), interpolation="cubic")
    Path("burst").mkdir()
    for i, name in enumerate(["photo.jpg", "burst/1.jpg", "burst/2.jpg"]):
        rensha.write_picture(name, photo[i : i + 230])
    exec(example, {})


def test_every_function_is_listed() -> None:
    functions = [name for name in rensha.__all__ if name.islower()]
    assert [name for name in functions if not re.search(rf"\b{name}\b", PAGE)] == []
