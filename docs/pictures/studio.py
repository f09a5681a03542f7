"""Makes studio.png. It needs the extra `dev`, Chromium and chromedriver."""

import io
import runpy
import tempfile
from pathlib import Path

from PIL import Image

HERE = Path(__file__).parent
driving = runpy.run_path(str(HERE.parents[1] / "tests/studio/driving.py"))
OUTLINE = "M50 0L61 35H98L68 57L79 91L50 70L21 91L32 57L2 35H39Z"
STAR = f'<svg xmlns="http://www.w3.org/2000/svg"><path d="{OUTLINE}"/></svg>'

with (
    tempfile.TemporaryDirectory() as name,
    driving["Server"](Path(name)) as server,
    driving["Browser"](Path(name)) as page,
):
    page.server = server
    page.driver.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
    page.open("", 1280, 1150)
    page.find(".caption", "mm from")
    page.find(".figure", "off")
    (star := Path(name, "star.svg")).write_text(STAR)
    page.drop(star)
    page.find(".fitting .code", "--symbol")
    page.press("Fit and check")
    page.find(".fitting .viewer[data-drawn]")
    page.run("document.activeElement.blur(); scrollTo(0, 0)")
    picture = Image.open(io.BytesIO(page.driver.get_screenshot_as_png())).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3).save(HERE / "studio.png", optimize=True)
