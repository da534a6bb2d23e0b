"""vl-convert and Typst, run in a process of their own and one job at a time.

Loaded, they hold about 200 MB that they never give back, which a small host cannot spare.
"""

import io
import json
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any, Literal

_BUSY = threading.Lock()
_TEMPLATES = Path(__file__).with_name("templates")


def run(job: Literal["svg", "png", "pdf", "bundle"], **arguments: Any) -> bytes:
    """Return the output of the function of that name below."""
    with _BUSY:
        # -P keeps this folder, whose html.py would hide the standard library's, off the path.
        done = subprocess.run(
            [sys.executable, "-P", __file__, job],
            input=json.dumps(arguments).encode(),
            capture_output=True,
            check=False,
        )
    if done.returncode:
        raise RuntimeError(f"The {job} export failed:\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def svg(spec: dict[str, Any]) -> bytes:
    """Draw a Vega-Lite specification that holds its data."""
    import vl_convert

    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()


def png(spec: dict[str, Any], description: str) -> bytes:
    """Draw it at 300 pixels an inch."""
    import vl_convert
    from PIL import Image, PngImagePlugin

    image = Image.open(io.BytesIO(vl_convert.svg_to_png(svg(spec).decode(), ppi=300)))
    info, output = PngImagePlugin.PngInfo(), io.BytesIO()
    info.add_text("Description", description)
    image.save(output, "png", pnginfo=info, dpi=(300, 300))
    return output.getvalue()


def pdf(template: str, document: Any, specs: list[dict[str, Any]]) -> bytes:
    """Typeset a template beside document.json and the charts, named 0.pdf, 1.pdf and so on."""
    import typst
    import vl_convert

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, spec in enumerate(specs):
            (folder / f"{number}.pdf").write_bytes(vl_convert.svg_to_pdf(svg(spec).decode()))
        (folder / "document.json").write_bytes(json.dumps(document).encode())
        (folder / template).write_bytes((_TEMPLATES / template).read_bytes())
        return typst.compile(folder / template)


def bundle() -> bytes:
    """Return Vega, Vega-Lite and Vega-Embed as one script."""
    import vl_convert

    return vl_convert.javascript_bundle().encode()  # type: ignore[call-arg]


if __name__ == "__main__":
    sys.stdout.buffer.write(globals()[sys.argv[1]](**json.load(sys.stdin.buffer)))
