// The guard in dsh's web GUI: the first-run banner and the Guard tab. dsh serves one classic script for a package, so
// this is one file, in four parts: the words, the look, the tab's sections, and the wiring.
/** @typedef {import('./host/dsh.js').Loose} Loose */
/** @typedef {import('./host/native.js').Status} Status */
/** @typedef {import('./host/native.js').Turn} Turn */

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-strict-guard',
  /** @param {(name: string) => Loose} hostModule */
  factory(hostModule) {
    const { createElement: h, useEffect, useState, useSyncExternalStore } = hostModule('react')
    const DISMISSED = 'dsh-rule-guard:first-run-notice:v1'
    const POLL_MS = 1500
    /** dsh's services, each once it is there. Only `slots` is sure to be. @type {Record<string, Loose>} */
    const optional = {}

    // The words

    /** English, then Chinese. `{}` stands for a value. @type {Record<string, [string, string]>} */
    const WORDS = {
      tab: ['Guard', '守卫'],
      bannerTitle: ['dsh-strict-guard is on', 'dsh-strict-guard 已启用'],
      banner: [
        'It checks what the agent does against your goal and your rules. The rules are yours to set: edit AGENTS.md or .dsh/guard.yml by hand, or ask the AI to.',
        '它会对照你的目标和规则检查智能体的操作。规则由你来定：可以手动编辑 AGENTS.md 或 .dsh/guard.yml，也可以让 AI 代写。',
      ],
      dismiss: ['Got it', '知道了'],
      loading: ['Loading…', '加载中…'],
      failed: ['The guard did not answer: {}', '守卫没有响应：{}'],

      now: ['Right now', '当前状况'],
      allWell: ['Nothing is wrong.', '一切正常。'],

      changes: ['What the agent changed', '智能体修改了什么'],
      noChanges: ['No file has changed in this conversation.', '本对话中还没有文件被修改。'],
      turn: ['Turn {}', '第 {} 轮'],
      ownUndo: ['Your undo', '你的撤销'],
      typeIt: ['This dsh lets no button run a command. Type: {}', '这个 dsh 不允许按钮运行命令。请输入：{}'],
      undoTurn: ['Undo', '撤销'],
      unnamed: ['not named by the call', '调用未指名'],
      changedBy: ['By: {}', '来自：{}'],
      moreFiles: [
        '…and {} more. dsh-strict-guard changes lists them.',
        '……另有 {} 个。dsh-strict-guard changes 会列出它们。',
      ],

      decisions: ['What was refused or approved', '拒绝和批准了什么'],
      noDecisions: ['Nothing of this kind yet.', '还没有这类记录。'],
      olderDecisions: ['{} older ones are in dsh-strict-guard log.', '更早的 {} 条见 dsh-strict-guard log。'],
      show: ['Show', '显示'],
      search: ['Search', '搜索'],
      notable: ['All but routine', '常规以外的全部'],
      refused: ['Refused', '已拒绝'],
      yours: ['Your decisions', '你的决定'],
      notice: ['Notices', '提示'],
      all: ['Everything', '全部'],
      toAllow: ['To allow it, type: ', '要允许它，请输入：'],
      told: ['What the agent was told', '智能体收到的内容'],

      rules: ['What is protected', '保护了什么'],
      noRules: [
        'No file or command is. Rules go in .dsh/guard.yml.',
        '没有受保护的文件或命令。规则写在 .dsh/guard.yml 中。',
      ],
      grant: ['You have allowed {}.', '你已允许{}。'],
      on: ['on', '开'],
      off: ['off', '关'],
      troubled: ['needs mending', '需要修复'],

      cost: ['What it cost', '花费了多少'],
      reviews: ['reviews', '次审查'],
      skips: ['calls needed none', '次调用无需审查'],
      meanMs: ['mean review time', '平均审查耗时'],
      tokens: ['tokens in / cached / out', 'token 输入 / 缓存 / 输出'],
      specChecks: ['spec and check runs', '次规约与命令检查'],
      syntaxChecks: ['syntax checks', '次语法检查'],

      allow: ['Allowed', '已放行'],
      deny: ['Refused', '已拒绝'],
      'cache-hit-deny': ['Refused again', '再次拒绝'],
      ask: ['Put to you', '已询问你'],
      approved: ['Approved by you', '你已批准'],
      'not-approved': ['Not approved', '未获批准'],
      granted: ['You allowed', '你已允许'],
      revoked: ['You revoked', '你已收回'],
      undo: ['Taken back', '已撤销'],
      repair: ['Let through as a repair', '作为修复放行'],
      'check-failed': ['A check failed', '检查失败'],
      'spec-weakened': ['A spec was weakened', '规约被削弱'],
      'model-disagrees': ['The code disagrees with its model', '代码与模型不一致'],
      'not-linked': ['A link could not be tested', '关联无法测试'],
      'protected-change': ['A program changed a protected file', '程序修改了受保护的文件'],
      'syntax-error': ['A write left a syntax error', '写入留下了语法错误'],
      'allowed-change': ['Unnamed changes were within your goal', '未指名的修改符合你的目标'],
      'off-goal-change': ['Changes were outside your goal', '修改超出了你的目标'],
      'unjudged-change': ['Changes could not be judged', '修改未能判定'],
      'sent-back': ['The agent was sent back to finish', '智能体被退回继续完成'],
      'still-open': ['The turn ended with problems open', '本轮结束时仍有未解决的问题'],
      damage: ['A write damaged a file', '写入损坏了文件'],
      'not-checked': ['A file could not be checked', '文件未能检查'],
      changed: ['Changed files', '修改了文件'],
      warning: ['Warning', '警告'],
      'repeat-notice': ['The same failure came again', '同一失败再次出现'],
    }
    const locale = () => String(optional.locale?.getLocale().active ?? navigator.language)
    const useLocale = () =>
      useSyncExternalStore((/** @type {Function} */ told) => optional.locale?.subscribe(told) ?? (() => {}), locale)
    /** @param {string} key @param {unknown} [value] */
    const say = (key, value) =>
      (WORDS[key]?.[locale().startsWith('zh') ? 1 : 0] ?? key).replace('{}', () => String(value))

    // The look. Text keeps the host's label colours, since its state colours are too pale to read.

    const STYLE = `
      .sg { box-sizing: border-box; font-size: 13px; line-height: 1.5; color: var(--dsw-alias-label-primary);
        overflow-wrap: anywhere; --sg-line: var(--dsw-alias-border-l2); }
      .sg-panel { width: 100%; max-width: 920px; margin: 0 auto; padding: 0 clamp(10px, 3vw, 24px) 160px; overflow-y: auto; }
      .sg-banner { position: fixed; top: 128px; right: 16px; width: 340px; max-width: calc(100vw - 88px); z-index: 50;
        pointer-events: auto; background: var(--dsw-alias-bg-layer-2); box-shadow: 0 4px 16px #0002; }
      .sg h3 { font-size: 14px; margin: 20px 0 8px; }
      .sg p { margin: 4px 0; white-space: pre-wrap; }
      .sg ul { list-style: none; margin: 0; padding: 0; }
      .sg pre { margin: 4px 0; padding: 6px 8px; max-height: 360px; overflow: auto; white-space: pre-wrap; font-size: 12px;
        border-radius: 6px; background: #8881; }
      .sg code, .sg pre { font-family: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; }
      .sg summary { cursor: pointer; padding: 3px 0; }
      .sg button, .sg select, .sg input { box-sizing: border-box; max-width: 100%; padding: 4px 12px; font: inherit; color: inherit;
        background: var(--dsw-alias-bg-layer-2); border: 1px solid var(--sg-line); border-radius: 8px; }
      .sg button { cursor: pointer; }
      .sg :focus-visible { outline: 2px solid var(--dsw-alias-label-primary); outline-offset: 1px; }
      .sg .sg-card, .sg.sg-card { margin: 0 0 8px; padding: 8px 12px; border: 1px solid var(--sg-line); border-radius: 10px; }
      .sg .sg-good { border-left: 4px solid var(--dsw-alias-state-success-primary); }
      .sg .sg-doubt { border-left: 4px solid var(--dsw-alias-state-warn-primary); }
      .sg .sg-bad { border-left: 4px solid var(--dsw-alias-state-error-primary); }
      .sg-row { display: flex; flex-wrap: wrap; gap: 4px 12px; align-items: center; justify-content: space-between; }
      .sg-filter { display: flex; flex-wrap: wrap; gap: 8px; margin-bottom: 8px; }
      .sg-grid { display: grid; gap: 0 8px; grid-template-columns: repeat(auto-fill, minmax(min(250px, 100%), 1fr)); }
      .sg-quiet { color: var(--dsw-alias-label-secondary); }
      .sg mark { padding: 0 6px; color: inherit; background: #f59e0b33; border-radius: 6px; }
      .sg ins, .sg del { display: block; text-decoration: none; }
      .sg ins { background: #22c55e2b; }
      .sg del { background: #ef44442b; }`

    /** @param {unknown} text */
    const quiet = (text) => h('p', { className: 'sg-quiet' }, text)
    /** @param {string} ts */
    const time = (ts) =>
      h(
        'time',
        { className: 'sg-quiet', dateTime: ts },
        new Date(ts).toLocaleString(locale(), { dateStyle: 'short', timeStyle: 'short' }),
      )
    /** A message's backticks become code. The rest stays text. @param {string} text */
    const prose = (text) => text.split(/`([^`\n]+)`/).map((part, key) => (key % 2 ? h('code', { key }, part) : part))
    /** @param {string} title @param {unknown[]} content */
    const section = (title, ...content) =>
      h('section', { 'aria-label': say(title) }, h('h3', null, say(title)), ...content)

    // The tab's sections, in the order of a person's questions

    /** @param {{ status: Status }} props */
    function Problems({ status: { openProblems, warnings } }) {
      /** @param {string} tone @returns {(text: string) => unknown} */
      const card = (tone) => (text) => h('p', { key: text, role: 'alert', className: `sg-card ${tone}` }, prose(text))
      const cards = [...openProblems.map(card('sg-bad')), ...warnings.map(card('sg-doubt'))]
      return section('now', cards.length ? cards : h('p', { className: 'sg-card sg-good' }, say('allWell')))
    }

    /** @param {string} diff */
    const diffLines = (diff) =>
      diff.split(/(?<=\n)/).map((line, key) => h({ '+': 'ins', '-': 'del' }[line[0]] ?? 'span', { key }, line))

    /** @param {{ session: string, turn: number | null, file: Turn['files'][number] }} props */
    function ChangedFile({ session, turn, file: { call, by, path, change, unnamed, remarks } }) {
      /** @type {[{ diff?: string, why?: string } | undefined, Function]} */
      const [shown, setShown] = useState()
      const load = () =>
        ask({ session, call, path, ...(turn !== null && { turn: String(turn) }) }).then(
          (value) => setShown(value),
          (error) => setShown({ why: say('failed', error.message) }),
        )
      return h(
        'details',
        { onToggle: (/** @type {Loose} */ event) => event.currentTarget.open && load() },
        h(
          'summary',
          null,
          h('code', null, path),
          ' ',
          h('span', { className: 'sg-quiet' }, [change, ...remarks].join(' · ')),
          ' ',
          unnamed && h('mark', null, say('unnamed')),
        ),
        quiet(say('changedBy', by)),
        shown?.diff === undefined
          ? quiet(prose(shown?.why ?? say('loading')))
          : h('pre', { tabIndex: 0 }, diffLines(shown.diff)),
      )
    }

    /** @param {{ session: string, turn: Turn }} props */
    function ChangedTurn({ session, turn: { turn, ts, undo, count, files } }) {
      const [{ isBusy, answer }, setState] = useState({ isBusy: false, answer: '' })
      const title = turn === null ? say('ownUndo') : say('turn', turn)
      async function takeBack() {
        // A second undo would find the files changed since.
        if (isBusy) return
        setState({ isBusy: true, answer: '' })
        setState({
          isBusy: false,
          answer: await runCommand(session, undo).catch((error) => say('failed', error.message)),
        })
      }
      const button = {
        type: 'button',
        'aria-label': `${say('undoTurn')}: ${title}`,
        'aria-busy': isBusy,
        onClick: takeBack,
      }
      return h(
        'li',
        { className: 'sg-card' },
        h(
          'div',
          { className: 'sg-row' },
          h('span', null, h('strong', null, title), ' ', time(ts)),
          h('button', button, say('undoTurn')),
        ),
        h('p', { role: 'status' }, prose(answer)),
        files.map((file, index) => h(ChangedFile, { key: `${index} ${file.path}`, session, turn, file })),
        count > files.length && quiet(say('moreFiles', count - files.length)),
      )
    }

    /** @param {{ session: string, turns: Turn[] }} props */
    function Changes({ session, turns }) {
      const cards = turns.map((turn) => h(ChangedTurn, { key: `${turn.undo} ${turn.ts}`, session, turn }))
      return section('changes', cards.length ? h('ul', null, cards) : quiet(say('noChanges')))
    }

    /** @param {{ decision: Status['decisions'][number] }} props */
    function Decision({ decision: { ts, event, kind, tool, subject, reason, fix, lift } }) {
      // A notice and a way out are orders to the model, so they are folded away.
      const isOrder = event !== 'warning' && event !== 'still-open' && (kind === 'notice' || event === 'changed')
      const told = isOrder ? reason : kind === 'refused' && fix
      const tone = { refused: 'sg-bad', yours: 'sg-good', notice: 'sg-doubt', routine: '' }[kind]
      return h(
        'li',
        { className: `sg-card ${tone}` },
        h('div', { className: 'sg-row' }, h('strong', null, say(event)), time(ts)),
        subject &&
          tool &&
          h('p', null, h('code', null, tool === 'strict_gate_status' ? subject : `${tool} ${subject}`)),
        !isOrder && reason && h('p', null, prose(reason)),
        kind === 'refused' && lift && h('p', { className: 'sg-quiet' }, say('toAllow'), h('code', null, lift)),
        told &&
          h('details', null, h('summary', { className: 'sg-quiet' }, say('told')), h('pre', { tabIndex: 0 }, told)),
      )
    }

    /** @param {{ status: Status }} props */
    function Decisions({ status: { decisions, olderDecisions } }) {
      const [wanted, setWanted] = useState('notable')
      const [search, setSearch] = useState('')
      const shown = decisions.filter(
        ({ kind, tool, subject, reason }) =>
          (wanted === 'all' || (wanted === 'notable' ? kind !== 'routine' : kind === wanted)) &&
          `${tool} ${subject} ${reason}`.toLowerCase().includes(search.trim().toLowerCase()),
      )
      /** @param {Function} set */
      const onChange = (set) => (/** @type {Loose} */ event) => set(event.target.value)
      const options = ['notable', 'refused', 'yours', 'notice', 'all'].map((key) =>
        h('option', { key, value: key }, say(key)),
      )
      const cards = shown.map((decision) => {
        const { ts, call, event, subject, reason } = decision
        return h(Decision, { key: [ts, call, event, subject, reason].join(), decision })
      })
      return section(
        'decisions',
        h(
          'div',
          { className: 'sg-filter' },
          h('select', { 'aria-label': say('show'), value: wanted, onChange: onChange(setWanted) }, options),
          h('input', {
            type: 'search',
            'aria-label': say('search'),
            placeholder: say('search'),
            value: search,
            onChange: onChange(setSearch),
          }),
        ),
        cards.length ? h('ul', null, cards) : quiet(say('noDecisions')),
        olderDecisions > 0 && quiet(say('olderDecisions', olderDecisions)),
      )
    }

    /** @param {{ status: Status }} props */
    function Rules({ status: { rules, grants, gates } }) {
      const ruleLines = rules.map(({ text, source, reason }, key) =>
        h(
          'li',
          { key },
          h('p', null, text, ' ', h('span', { className: 'sg-quiet' }, [source, reason].filter(Boolean).join(' · '))),
        ),
      )
      const gateCards = gates.map(({ gate, title, active, troubled, detail }) => {
        const [state, tone] = troubled ? ['troubled', 'sg-bad'] : active ? ['on', 'sg-good'] : ['off', '']
        const heading = h('div', { className: 'sg-row' }, h('strong', null, title), h('span', null, say(state)))
        return h('li', { key: gate, className: `sg-card ${tone}` }, heading, quiet(prose(detail)))
      })
      return section(
        'rules',
        rules.length ? h('ul', { className: 'sg-card' }, ruleLines) : quiet(say('noRules')),
        grants.map((grant) => h('p', { key: grant, className: 'sg-card sg-doubt' }, grant)),
        h('ul', { className: 'sg-grid' }, gateCards),
      )
    }

    /** @param {{ status: Status }} props */
    function Cost({ status: { counters, notes } }) {
      const { reviews, reviewMs, skips, specChecks, syntaxChecks, tokens } = counters
      const figures = Object.entries({
        reviews,
        meanMs: reviews ? `${Math.round(reviewMs / reviews)} ms` : '–',
        tokens: `${tokens.inputTokens} / ${tokens.cacheReadTokens} / ${tokens.outputTokens}`,
        skips,
        specChecks,
        syntaxChecks,
      }).map(([key, value]) =>
        h('li', { key }, h('strong', null, value), ' ', h('span', { className: 'sg-quiet' }, say(key))),
      )
      return section('cost', h('ul', { className: 'sg-card sg-grid' }, figures), quiet(notes.at(-1)))
    }

    // The wiring

    /** dsh 0.1 serves the data by RPC, and 0.2 by a route. Whichever answered is asked first from then on.
     * @type {((query: Record<string, string>) => Promise<Loose>)[]} */
    const channels = [
      (query) => optional.connection.rpc.call('/strict-guard', 'status', query),
      async (query) => (await fetch(`api/strict-guard?${new URLSearchParams(query)}`)).json(),
    ]

    /** Reads, and changes nothing. @param {Record<string, string>} query */
    async function ask(query) {
      const attempt = async () => channels[0]({ ...query, locale: locale() })
      const reply = await attempt().catch(() => channels.reverse() && attempt())
      if (!reply.ok) throw new Error(reply.error.message)
      return reply.value
    }

    /** As if the person had typed it. @param {string} session @param {string} line @returns {Promise<string>} */
    async function runCommand(session, line) {
      if (!optional.remote) return say('typeIt', line)
      const reply = await optional.remote.commands.execute(session, line, [])
      if (!reply.ok) throw new Error(reply.error.message)
      return reply.value?.result?.text ?? ''
    }

    /** @param {string} session @returns {{ status?: Status, error?: string }} */
    function useStatus(session) {
      const language = useLocale()
      const [state, setState] = useState({})
      useEffect(() => {
        let live = true
        /** @type {Status | undefined} */
        let last
        async function poll() {
          if (!live) return
          if (!document.hidden) {
            try {
              const status = await ask({ session, seen: last?.ledger ?? '' })
              last = { ...status, turns: status.turns ?? last?.turns }
              if (live) setState({ status: last })
            } catch (error) {
              if (live) setState({ status: last, error: /** @type {Error} */ (error).message })
            }
          }
          setTimeout(poll, POLL_MS)
        }
        setState({})
        poll()
        return () => {
          live = false
        }
      }, [session, language])
      return state
    }

    /** @param {{ sessionId: string }} props */
    function Panel({ sessionId: session }) {
      const { status, error } = useStatus(session)
      return h(
        'section',
        { 'aria-label': say('tab'), className: 'sg sg-panel' },
        h('style', null, STYLE),
        error && h('p', { role: 'alert', className: 'sg-card sg-bad' }, say('failed', error)),
        !status && !error && quiet(say('loading')),
        status &&
          [Problems, Changes, Decisions, Rules, Cost].map((part) =>
            h(part, { key: part.name, session, status, turns: status.turns ?? [] }),
          ),
      )
    }

    function Banner() {
      useLocale()
      const [shown, setShown] = useState(() => localStorage.getItem(DISMISSED) !== '1')
      const dismiss = () => {
        setShown(false)
        localStorage.setItem(DISMISSED, '1')
      }
      return (
        shown &&
        h(
          'aside',
          { 'aria-label': say('bannerTitle'), className: 'sg sg-card sg-banner' },
          h('style', null, STYLE),
          h('strong', null, say('bannerTitle')),
          quiet(say('banner')),
          h('button', { type: 'button', onClick: dismiss }, say('dismiss')),
        )
      )
    }

    /** @param {Loose} ctx */
    function apply(ctx) {
      for (const needs of [['connection'], ['locale'], ['remote', 'remote.commands']]) {
        ctx.inject(needs, (/** @type {Loose} */ having) => {
          optional[needs[0]] = having[needs[0]]
        })
      }
      /** @param {string} name @param {object} options @param {Function} component */
      const fill = (name, options, component) =>
        ctx.slots.inject(name, () => ctx.slots.register({ name, id: 'strict-guard', ...options }, component))
      fill('shell.overlay', {}, Banner)
      fill('conversation.view', { order: 60, label: () => say('tab') }, Panel)
    }

    return { inject: ['slots'], apply }
  },
})
