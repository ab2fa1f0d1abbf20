"""Runs a site's service for a benchmark."""

import contextlib
import pathlib
import re
import subprocess
import time
from collections.abc import Iterator


@contextlib.contextmanager
def serving(binary: pathlib.Path, site: pathlib.Path) -> Iterator[str]:
    """Gives the service's host and port."""
    log = site / "serve.log"
    serve = [str(binary), "--site", str(site), "serve", "--listen", "127.0.0.1:0"]
    with log.open("w") as errors, subprocess.Popen(serve, stderr=errors) as service:
        try:
            while not (address := re.search(r"http://(\S+)\s", log.read_text())):
                if service.poll() is not None:
                    raise SystemExit(log.read_text())
                time.sleep(0.1)
            yield address[1]
        finally:
            service.kill()
