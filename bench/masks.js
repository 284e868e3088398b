// How often text that holds no secret gets a mask: the files of the syntax benchmark, lock files, and the corpora's
// outputs. BENCH_FILES names a file that lists other files to use, one a line.
import { readFileSync } from 'node:fs'
import { bash } from '../__test__/support/calls.js'
import { folder } from '../__test__/support/scratch.js'
import { madeUp } from '../__test__/support/secrets.js'
import { mountPlugin } from './plugin.js'
import { corpora, evenly, readCases, report } from './report.js'

const FILES_PER_LANGUAGE = 4000
/** As projects have it: a few secrets among settings whose values are ordinary words of code. */
const ENV = madeUp(`NODE_ENV=development
DATABASE_URL=postgres://app:postgres@localhost:5432/app
DB_PASSWORD=password
ADMIN_PASSWORD={a14}
JWT_SECRET=secret
SESSION_SECRET={h32}
SECRET_KEY=django-insecure-{a40}
STRIPE_KEY=sk_live_{a24}
OPENAI_API_KEY=sk-proj-{a60}
MAIL_TOKEN=your-token-here
SORT_KEY=createdAt
S3_KEY=uploads/avatars
GIT_SHA={h40}
TOKEN_ALGORITHM=HS256
AUTH_PROVIDER=credentials
`)

async function realFiles() {
  if (process.env.BENCH_FILES) return readFileSync(process.env.BENCH_FILES, 'utf8').split('\n').filter(Boolean)
  const { LANGUAGES, LOCK_FILES } = await import('./compilers.js')
  return [
    ...new Set([...Object.values(LANGUAGES).flatMap(([files]) => evenly(files, FILES_PER_LANGUAGE)), ...LOCK_FILES]),
  ]
}

function outputs() {
  if (!corpora) return []
  const failures = readCases('failures').flatMap(({ a, b, at }) => [a, b].map(({ output }) => ({ output, at })))
  return [...failures, ...readCases('runs')].map(({ at, output }) => [at, () => output])
}

const texts = [...(await realFiles()).map((file) => [file, () => readFileSync(file, 'utf8')]), ...outputs()]
process.env.HOME = folder()
const plugin = await mountPlugin(folder({ '.env': ENV }))
const shown = (text) => plugin.shown(bash('cat a'), text)
if ((await shown(ENV)) === ENV) throw new Error('Nothing is masked.')

const [withKeys, withOthers] = [[], []]
for (const [name, read] of texts) {
  const text = read().toWellFormed()
  const masked = await shown(text)
  if (masked === text) continue
  // A private key between its two marks is a secret, if only a test's. Any other mask counts as false.
  const isKey = (line) => line.includes('[masked secret: private key]') && /-----END [A-Z ]*PRIVATE KEY/.test(text)
  const lines = text.split('\n')
  const other = masked.split('\n').findIndex((line, n) => line !== lines[n] && !isKey(line))
  if (other < 0) withKeys.push(name)
  else withOthers.push(`${name}:${other + 1} ${/.{0,60}\[masked secret: .{0,60}/.exec(masked.split('\n')[other])}`)
}
plugin.close()
report('texts whose only masks hide a private key', `${withKeys.length} of ${texts.length}`)
const isMet = withOthers.length * 10_000 <= texts.length
report('texts with any other mask', `${withOthers.length} of ${texts.length}`, 'at most 1 in 10,000', isMet)
for (const line of withOthers) console.log(`    ${line}`)
