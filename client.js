// The guard in dsh's web GUI: the first-run banner and the session's panel. dsh loads this as a classic script.
/** @typedef {import('./host/dsh.js').Loose} Loose */
/** @typedef {import('./host/native.js').Status} Status */

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-strict-guard',
  /** @param {(name: string) => Loose} hostModule */
  factory(hostModule) {
    const { createElement: h, useEffect, useState, useSyncExternalStore } = hostModule('react')
    const DISMISSED = 'dsh-rule-guard:first-run-notice:v1'
    const POLL_MS = 1500

    /** English, then Chinese. @type {Record<string, [string, string]>} */
    const WORDS = {
      tab: ['Guard', '守卫'],
      bannerTitle: ['dsh-strict-guard is on', 'dsh-strict-guard 已启用'],
      banner: [
        'It checks what the agent does against your goal and your rules. The rules are yours to set: edit AGENTS.md or .dsh/guard.yml by hand, or ask the AI to.',
        '它会对照你的目标和规则检查智能体的操作。规则由你来定：可以手动编辑 AGENTS.md 或 .dsh/guard.yml，也可以让 AI 代写。',
      ],
      dismiss: ['Got it', '知道了'],
      gates: ['Gates', '关卡'],
      counters: ['This session', '本会话'],
      decisions: ['Decisions, newest first', '决定（最新在前）'],
      none: ['Nothing has needed a decision yet.', '还没有需要决定的操作。'],
      loading: ['Loading…', '加载中…'],
      failed: ['The status could not be read: ', '无法读取状态：'],
      on: ['on', '开'],
      off: ['off', '关'],
      'repeated failure': ['Repeat failure', '重复失败'],
      'critical paths': ['Critical paths', '关键路径'],
      'post-write syntax': ['Post-write syntax', '写后语法'],
      'goal review': ['Goal review', '目标审查'],
      'hard rules': ['Hard rules', '硬性规则'],
      reviews: ['reviews', '审查'],
      skips: ['reviews skipped', '跳过审查'],
      reviewDenials: ['review denials', '审查拒绝'],
      meanMs: ['mean review time', '平均审查耗时'],
      tokens: ['tokens in / cached / out', 'token 输入 / 缓存 / 输出'],
      ruleStops: ['hard-rule stops', '规则拦截'],
      criticalRefusals: ['critical-path refusals', '关键路径拒绝'],
      specChecks: ['spec checks', '规约检查'],
      repairs: ['repair writes', '修复写入'],
      unseenChanges: ['unseen changes', '隐蔽修改'],
      syntaxChecks: ['syntax checks', '语法检查'],
      notChecked: ['writes not checked', '未检查的写入'],
      failures: ['failures', '失败'],
      repeatNotices: ['repeat notices', '重复提示'],
      allow: ['allowed', '已放行'],
      deny: ['denied', '已拒绝'],
      'cache-hit-deny': ['denied again', '再次拒绝'],
      ask: ['asked you', '已询问你'],
      approved: ['approved', '已批准'],
      'not-approved': ['not approved', '未获批准'],
      repair: ['repair', '修复'],
      'check-failed': ['check failed', '检查失败'],
      'protected-change': ['unseen change', '隐蔽修改'],
      'syntax-error': ['syntax error', '语法错误'],
      'allowed-change': ['changes within the goal', '修改符合目标'],
      'off-goal-change': ['changes outside the goal', '修改超出目标'],
      'unjudged-change': ['changes not judged', '修改未能判定'],
      'sent-back': ['sent back', '已退回'],
      'still-open': ['left open', '仍未解决'],
      damage: ['damage', '内容受损'],
      'not-checked': ['not checked', '未检查'],
      changed: ['changed files', '修改了文件'],
      undo: ['undone', '已撤销'],
      warning: ['warning', '警告'],
      'repeat-notice': ['repeat notice', '重复提示'],
    }
    const COUNTERS = [
      'reviews',
      'skips',
      'reviewDenials',
      'meanMs',
      'tokens',
      'ruleStops',
      'criticalRefusals',
      'specChecks',
      'repairs',
      'unseenChanges',
      'syntaxChecks',
      'notChecked',
      'failures',
      'repeatNotices',
    ]

    /** One of the host's theme colours. @param {string} name */
    const theme = (name) => `var(--dsw-alias-${name})`
    const box = { border: `1px solid ${theme('border-l2')}`, borderRadius: 10, padding: '8px 12px' }
    const quiet = { color: theme('label-secondary') }
    const wrapped = { whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }
    /** @param {string} event */
    const tone = (event) =>
      theme(
        `state-${event === 'allow' || event === 'approved' ? 'success' : event.endsWith('deny') ? 'error' : 'warn'}-primary`,
      )
    /** @param {number} width */
    const grid = (width) => ({
      display: 'grid',
      gap: 8,
      gridTemplateColumns: `repeat(auto-fill, minmax(${width}px, 1fr))`,
    })

    /** @param {Loose} ctx */
    function apply(ctx) {
      const locale = () => String(ctx.locale.getLocale().active)
      /** @param {() => void} changed */
      const subscribe = (changed) => ctx.locale.subscribe(changed)
      /** @param {string} key */
      const say = (key) => WORDS[key]?.[locale().startsWith('zh') ? 1 : 0] ?? key

      /** dsh 0.1 serves the status by RPC, and 0.2 by a route. Whichever answered is asked first from then on.
       * @type {((query: Record<string, string>) => Promise<Loose>)[]} */
      const channels = [
        (query) => ctx.connection.rpc.call('/strict-guard', 'status', query),
        async (query) => (await fetch(`api/strict-guard?${new URLSearchParams(query)}`)).json(),
      ]
      /** @param {Record<string, string>} query @returns {Promise<Status>} */
      async function readStatus(query) {
        const ask = async () => channels[0](query)
        const reply = await ask().catch(() => channels.reverse() && ask())
        if (!reply.ok) throw new Error(reply.error.message)
        return reply.value
      }

      function Banner() {
        useSyncExternalStore(subscribe, locale)
        const [shown, setShown] = useState(() => localStorage.getItem(DISMISSED) !== '1')
        const dismiss = () => {
          setShown(false)
          localStorage.setItem(DISMISSED, '1')
        }
        const place = {
          position: 'fixed',
          top: 56,
          right: 16,
          width: 340,
          maxWidth: 'calc(100vw - 32px)',
          boxSizing: 'border-box',
          zIndex: 50,
          pointerEvents: 'auto',
        }
        const look = {
          ...box,
          padding: 16,
          fontSize: 13,
          lineHeight: 1.5,
          color: theme('label-primary'),
          background: theme('bg-layer-2'),
          boxShadow: '0 4px 16px #0002',
        }
        const button = {
          ...box,
          padding: '4px 14px',
          font: 'inherit',
          color: 'inherit',
          background: 'none',
          cursor: 'pointer',
        }
        return (
          shown &&
          h(
            'aside',
            { 'aria-label': say('bannerTitle'), style: { ...look, ...place } },
            h('strong', null, say('bannerTitle')),
            h('p', { style: { ...quiet, margin: '6px 0 10px' } }, say('banner')),
            h('button', { type: 'button', onClick: dismiss, style: button }, say('dismiss')),
          )
        )
      }

      /** @param {Status['gates'][number]} gate */
      const gateCard = ({ gate, active, detail }) =>
        h(
          'div',
          { key: gate, style: box },
          h('strong', null, say(gate)),
          h(
            'span',
            { style: { float: 'right', color: active ? tone('allow') : theme('label-tertiary') } },
            say(active ? 'on' : 'off'),
          ),
          h('div', { style: { ...quiet, ...wrapped } }, detail),
        )

      /** @param {Status['counters']} counters */
      function counterCards({ tokens, ...counts }) {
        /** @type {Record<string, unknown>} */
        const values = {
          ...counts,
          meanMs: counts.reviews ? `${Math.round(counts.reviewMs / counts.reviews)} ms` : '–',
          tokens: `${tokens.inputTokens} / ${tokens.cacheReadTokens} / ${tokens.outputTokens}`,
        }
        return COUNTERS.map((key) =>
          h('div', { key }, h('strong', null, String(values[key])), ' ', h('span', { style: quiet }, say(key))),
        )
      }

      /** @param {Status['decisions'][number]} decision @param {number} key */
      const decisionCard = ({ ts, event, tool, shell, paths, digest, reason, fix }, key) =>
        h(
          'li',
          { key, style: { ...box, ...wrapped, marginBottom: 8 } },
          h('time', { style: { ...quiet, float: 'right' } }, new Date(ts).toLocaleTimeString()),
          h('strong', { style: { color: tone(event) } }, say(event)),
          ' ',
          h('code', null, `${tool} ${shell || !paths.length ? digest : paths.join(', ')}`),
          // A syntax notice has a caret, which lines up only in a fixed-width font.
          reason && h('div', null, event === 'syntax-error' ? h('code', null, reason) : reason),
          fix && h('div', { style: quiet }, fix),
        )

      /** @param {{ sessionId: string }} props */
      function Panel({ sessionId }) {
        const language = useSyncExternalStore(subscribe, locale)
        /** @type {[{ status?: Status, error?: string }, Function]} */
        const [{ status, error }, setState] = useState({})
        useEffect(() => {
          let live = true
          async function poll() {
            if (!live) return
            if (!document.hidden) {
              const state = await readStatus({ session: sessionId, locale: language }).then(
                (status) => ({ status }),
                (error) => ({ error: error.message }),
              )
              if (live) setState(state)
            }
            setTimeout(poll, POLL_MS)
          }
          setState({})
          poll()
          return () => {
            live = false
          }
        }, [sessionId, language])
        /** @param {string} key */
        const heading = (key) => h('h3', { style: { fontSize: 14, margin: '16px 0 8px' } }, say(key))
        const style = {
          boxSizing: 'border-box',
          width: '100%',
          maxWidth: 1040,
          margin: '0 auto',
          padding: '0 24px 24px',
          overflowY: 'auto',
          fontSize: 13,
          lineHeight: 1.5,
          color: theme('label-primary'),
        }
        const panel = { 'aria-label': say('tab'), style }
        if (!status)
          return h('section', panel, h('p', { style: quiet }, error ? say('failed') + error : say('loading')))
        return h(
          'section',
          panel,
          status.openProblems.map((problem) =>
            h('p', { key: problem, role: 'alert', style: { ...box, ...wrapped, fontWeight: 600 } }, problem),
          ),
          heading('gates'),
          h('div', { style: grid(180) }, status.gates.map(gateCard)),
          heading('counters'),
          h('div', { style: { ...box, ...grid(230), rowGap: 2 } }, counterCards(status.counters)),
          heading('decisions'),
          status.decisions.length
            ? h('ul', { style: { listStyle: 'none', margin: 0, padding: 0 } }, status.decisions.map(decisionCard))
            : h('p', { style: quiet }, say('none')),
          status.notes
            .slice(status.openProblems.length)
            .map((note) => h('p', { key: note, style: { ...quiet, ...wrapped } }, note)),
        )
      }

      /** @param {string} name @param {object} options @param {Function} component */
      const fill = (name, options, component) =>
        ctx.slots.inject(name, () => ctx.slots.register({ name, id: 'strict-guard', ...options }, component))
      fill('shell.overlay', {}, Banner)
      fill('conversation.view', { order: 60, label: () => say('tab') }, Panel)
    }

    return { inject: ['slots', 'connection', 'locale'], apply }
  },
})
