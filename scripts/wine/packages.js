// What the set-up needs from the system's own packages.
import { existsSync } from 'node:fs'
import { aptInstall, onPath } from '../harness/tools.js'

export function needPackages() {
  const isThere = {
    bubblewrap: onPath('bwrap'),
    'gcc-mingw-w64-x86-64-win32': onPath('x86_64-w64-mingw32-gcc'),
    'libz-mingw-w64-dev': existsSync('/usr/x86_64-w64-mingw32/include/zlib.h'),
    make: onPath('make'),
    mmdebstrap: onPath('mmdebstrap'),
  }
  const missing = Object.entries(isThere).flatMap(([name, found]) => (found ? [] : [name]))
  if (missing.length > 0 && !aptInstall([...missing, 'debian-archive-keyring']))
    throw new Error(`The tests under Wine need Debian or Ubuntu. Run: sudo apt-get install ${missing.join(' ')}`)
}
