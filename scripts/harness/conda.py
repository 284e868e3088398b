"""conda.py PREFIX SPEC [PLATFORM]: installs a conda-forge package and what it needs.

With a PLATFORM, such as win-64 or noarch, it installs that platform's package alone.
"""

import asyncio
import os
import sys

from rattler import Gateway, Platform, VirtualPackage, install, solve


async def main(prefix: str, spec: str, platform: str | None = None) -> None:
    if platform:
        [found] = await Gateway().query(["conda-forge"], [Platform(platform)], [spec], recursive=False)
        records = [max(found)]
    else:
        records = await solve(["conda-forge"], [spec], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=sys.stderr.isatty())


asyncio.run(main(*sys.argv[1:]))
# The install is complete. Rattler's threads may still call into Python, which crashes a normal exit on a busy machine.
os._exit(0)
