"""conda.py PREFIX SPEC: installs a conda-forge package and what it needs."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def main(prefix: str, spec: str) -> None:
    records = await solve(["conda-forge"], [spec], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=sys.stderr.isatty())


asyncio.run(main(sys.argv[1], sys.argv[2]))
