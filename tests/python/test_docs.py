import re
from pathlib import Path

import kinds
import pytest
import rensha

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "python.md").read_text()
MANUAL = "".join(page.read_text() for page in (DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))))
EXAMPLES = re.findall(r"^```python\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)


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


def test_the_page_for_opencv_names_real_functions() -> None:
    calls = (DOCS / "opencv.md").read_text().split("## Differences")[0]
    rows = [line.split("|")[2:4] for line in calls.splitlines() if line.count("|") == 4]
    rows.remove([" `rensha.` ", " C: `rn_` "])
    headers = "".join(path.read_text() for path in DOCS.parent.glob("include/rensha/*.h"))
    in_python, in_c = (re.findall(r"`(\w+)[`(]", " ".join(column)) for column in zip(*rows, strict=True))
    assert len(in_python) > 80
    assert [name for name in in_python if not hasattr(rensha, name)] == []
    assert [name for name in in_c if not re.search(rf"\b(rn_)?{name}\b", headers)] == []
