"""conda.py PREFIX SPEC: installs a conda-forge package and what it needs."""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def main(prefix: str, spec: str) -> None:
    records = await solve(["conda-forge"], [spec], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=sys.stderr.isatty())


asyncio.run(main(sys.argv[1], sys.argv[2]))
# The install is complete. Rattler's threads may still call into Python, which crashes a normal exit on a busy machine.
os._exit(0)
