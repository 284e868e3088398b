// The card on the plugin's page: which model reviews, and what reviews have cost.
/** @import { Loose } from '../host/dsh.js' */
/** @import { Choice, ReviewerSettings } from '../host/reviewer.js' */
import { Fragment, createElement as h, useEffect, useState } from 'react'
import { costFigures } from './cost.js'
import { button, quiet } from './elements.js'
import { onPluginsChanged, reviewerSettings } from './host.js'
import { locale, useLocale } from './services.js'
import { say } from './words.js'

/** @param {Choice} choice */
const valueFor = ({ provider, model }) => JSON.stringify({ provider, model })

/** @param {Choice} choice @param {string} label */
const option = (choice, label) => h('option', { key: valueFor(choice), value: valueFor(choice) }, label)

/** A model that the profile's config names is listed even if dsh does not offer it. @param {ReviewerSettings} settings */
function options({ chosen, providers }) {
  const offered = providers.flatMap(({ id, models }) => models.map((model) => ({ provider: id, model: model.id })))
  const isListed = [{}, ...offered].some((choice) => valueFor(choice) === valueFor(chosen))
  return [
    option({}, say('ownModel')),
    !isListed && option(chosen, say('fromConfig', [chosen.provider, chosen.model].filter(Boolean).join('/'))),
    providers.map(({ id, name, models }) =>
      h(
        'optgroup',
        { key: id, label: name },
        models.map((model) => option({ provider: id, model: model.id }, model.name)),
      ),
    ),
  ]
}

/** @param {Error & { code?: string }} error */
const whyNotSaved = ({ code, message }) =>
  code === 'overridden' || code === 'unknown-model' ? say(code) : say('notSaved', message)

/** @param {{ settings: ReviewerSettings, setSettings: (settings: ReviewerSettings) => void }} props */
function Chooser({ settings, setSettings }) {
  const saved = valueFor(settings.chosen)
  const [value, setValue] = useState(saved)
  const [{ text, hasFailed }, setResult] = useState({})
  async function save() {
    setResult({ text: say('working') })
    try {
      setSettings(await reviewerSettings(JSON.parse(value)))
      setResult({ text: say('saved') })
    } catch (error) {
      setValue(saved)
      setResult({ text: whyNotSaved(/** @type {Error} */ (error)), hasFailed: true })
    }
  }
  /** @param {Loose} event */
  function onChange(event) {
    setValue(event.target.value)
    setResult({})
  }
  const select = { 'aria-label': say('reviewersModel'), value, onChange, disabled: !settings.isOn }
  return h(
    Fragment,
    null,
    h(
      'div',
      { className: 'sg-filter' },
      h('select', select, ...options(settings)),
      button(say('save'), save, { disabled: value === saved }),
    ),
    h('p', { role: 'status', className: hasFailed ? 'sg-alert' : '' }, text),
  )
}

/** @param {ReviewerSettings['costs']} costs */
function costsSoFar(costs) {
  if (!costs.since) return quiet(say('noReviews'))
  const day = new Date(costs.since).toLocaleDateString(locale(), { dateStyle: 'medium' })
  return h(Fragment, null, quiet(say('costSince', day)), costFigures(costs))
}

export function ReviewerCard() {
  useLocale()
  const [settings, setSettings] = useState()
  const [error, setError] = useState()
  useEffect(() => {
    function load() {
      setError(undefined)
      reviewerSettings().then(setSettings, setError)
    }
    load()
    return onPluginsChanged(load)
  }, [])
  return h(
    'section',
    { 'aria-label': say('reviewer'), className: 'sg sg-card sg-reviewer' },
    h('h3', null, say('reviewer')),
    quiet(say(settings?.isOn === false ? 'reviewIsOff' : 'aboutReviewer')),
    settings && h(Chooser, { settings, setSettings }),
    error ? quiet(error.message) : settings ? costsSoFar(settings.costs) : quiet(say('loading')),
  )
}
