// The banner that a person sees once.
import { createElement as h, useState } from 'react'
import { button, prose, quiet } from './elements.js'
import { useLocale } from './host.js'
import { say } from './words.js'

// dsh may get another port at each start. A cookie holds for all ports, and local storage only for one, but the desktop
// app keeps no cookies.
const KEY = 'dsh-rule-guard:first-run-notice:v1'
const COOKIE = 'dsh-strict-guard-banner=1'
const A_YEAR = 365 * 24 * 3600

function remember() {
  localStorage.setItem(KEY, '1')
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS, which dsh does not serve.
  document.cookie = `${COOKIE}; path=/; max-age=${A_YEAR}; samesite=strict`
}

function wasDismissed() {
  const was = localStorage.getItem(KEY) === '1' || document.cookie.split('; ').includes(COOKIE)
  if (was) remember()
  return was
}

export function Banner() {
  useLocale()
  const [isDismissed, setDismissed] = useState(wasDismissed)
  if (isDismissed) return null
  const dismiss = () => {
    setDismissed(true)
    remember()
  }
  return h(
    'aside',
    { 'aria-label': say('bannerTitle'), className: 'sg sg-card sg-banner' },
    h('strong', null, say('bannerTitle')),
    quiet(prose(say('banner'))),
    button(say('dismiss'), dismiss),
  )
}
