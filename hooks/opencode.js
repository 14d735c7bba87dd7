// agentlearnd's plugin for opencode. `agentlearnd setup` writes this file and `agentlearnd uninstall` removes it.
//
// It passes each callback to the hook client and carries out the reply. The client has a deadline, and any failure
// reads as an empty reply, so opencode goes on as if the plugin were not there.
import { spawn, spawnSync } from "node:child_process"

const CLIENT = ["agentlearnd", "hook", "opencode"]
const TIMEOUT_MS = 10_000
const MAX_SESSIONS = 64
const MAX_LISTENERS = 4
const MAX_FAILURES = 256
const EVENTS = /^(session\.(idle|deleted)|(permission|question)\.(asked|replied|rejected))$/
// `opencode run` exits as soon as its turn ends, so nothing can be started after that.
const ONE_TURN = process.argv.slice(2).includes("run")

// With a signal, the client waits for a command until the signal ends it.
function ask(payload, signal) {
  return new Promise((resolve) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], ...(signal ? { signal } : { timeout: TIMEOUT_MS }) }
    const child = spawn(CLIENT[0], [...CLIENT.slice(1), ...(signal ? ["--idle"] : [])], options)
    const chunks = []
    child.on("error", () => resolve(""))
    child.on("close", () => resolve(Buffer.concat(chunks).toString()))
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(payload))
  })
    .then(JSON.parse)
    .catch(() => ({}))
}

export const Agentlearnd = async ({ client, directory }) => {
  if (!["", "0"].includes(process.env.AGENTLEARND_DISABLE ?? "")) return {}
  const sessions = new Map()
  const listeners = new Map()
  const failures = new Map() // what was added to each call that threw, by the id of its part
  let events = Promise.resolve() // opencode does not wait for them, and the daemon must get them in order.

  function known(id) {
    const session = sessions.get(id) ?? {}
    sessions.delete(id)
    sessions.set(id, session)
    if (sessions.size > MAX_SESSIONS) sessions.delete(sessions.keys().next().value)
    return session
  }

  function send(hook, id, input, output, signal) {
    return ask({ hook, input, output, session: id, root: known(id).root, directory, one_turn: ONE_TURN }, signal)
  }

  // Do what the reply asks of opencode's API, and tell the daemon how that went.
  async function obey(id, reply) {
    const root = known(id).root ?? id
    const options = { path: { id: root }, throwOnError: true }
    const handed = { hook: "handed", receipts: reply.receipts }
    // An abort can make opencode exit before the call returns, which ends the turn just as well.
    const atExit = () => spawnSync(CLIENT[0], CLIENT.slice(1), { input: JSON.stringify(handed) })
    if (reply.abort && reply.receipts && !reply.prompt) process.once("exit", atExit)
    try {
      if (reply.answer) await client._client.post({ ...reply.answer, throwOnError: true })
      if (reply.abort) await client.session.abort(options)
      if (reply.prompt) {
        const body = { ...known(root).choices, parts: [{ type: "text", text: reply.prompt }] }
        await client.session.promptAsync({ ...options, body })
      }
    } catch (refusal) {
      handed.error = `opencode refused: ${refusal?.message ?? JSON.stringify(refusal)}`
    }
    if (reply.receipts) await ask(handed)
    process.off("exit", atExit)
  }

  async function listen(id) {
    if (listeners.has(id)) return
    if (listeners.size >= MAX_LISTENERS) listeners.values().next().value.abort()
    const { signal } = listeners.set(id, new AbortController()).get(id)
    for (let reply; (reply = await send("listen", id, {}, {}, signal)).receipts; ) await obey(id, reply)
    listeners.delete(id)
  }

  // An abort waits for the running callback to return, so the callback must not wait for the abort.
  async function finish(id, reply) {
    const done = obey(id, reply)
    if (!reply.abort) await done
    if (reply.refusal) throw new Error(reply.refusal)
  }

  async function reportFailure({ id, sessionID, tool, callID, state }) {
    const reply = await send("tool.failed", sessionID, { tool, callID, args: state.input }, { error: state.error })
    failures.set(id, reply.context)
    if (failures.size > MAX_FAILURES) failures.delete(failures.keys().next().value)
    await obey(sessionID, reply)
  }

  return {
    "chat.message": async (input, output) => {
      const session = known(input.sessionID)
      session.choices = { agent: output.message?.agent, model: output.message?.model }
      await events
      const reply = await send("chat.message", input.sessionID, input, output)
      session.briefing = reply.briefing ?? session.briefing
      if (reply.context) {
        const { id: messageID, sessionID } = output.message
        const id = `${output.parts.at(-1)?.id ?? `prt_${messageID}`}a` // Parts are sorted by id.
        output.parts.push({ id, messageID, sessionID, type: "text", text: reply.context, synthetic: true })
      }
      await finish(input.sessionID, reply)
      if (!session.root) listen(input.sessionID)
    },
    "experimental.chat.system.transform": async (input, output) => {
      const briefing = sessions.get(input.sessionID)?.briefing
      if (briefing) output.system.push(briefing)
    },
    // A tool that throws, as an edit that matches nothing does, gets no callback after it. What is added here is not
    // stored, so it is added to each later request again.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const message of messages) {
        for (const part of message.parts) {
          if (part.type !== "tool" || part.state.status !== "error") continue
          if (message === messages.at(-1) && !failures.has(part.id)) await reportFailure(part)
          const context = failures.get(part.id)
          if (context && !part.state.error.endsWith(context)) part.state.error += `\n\n${context}`
        }
      }
    },
    "tool.execute.before": async (input, output) => {
      await finish(input.sessionID, await send("tool.execute.before", input.sessionID, input, output))
    },
    "tool.execute.after": async (input, output) => {
      const reply = await send("tool.execute.after", input.sessionID, input, output)
      if (reply.context && Array.isArray(output.content)) output.content.push({ type: "text", text: reply.context }) // MCP
      else if (reply.context) output.output += `\n\n${reply.context}`
      await finish(input.sessionID, reply)
    },
    event: async ({ event }) => {
      const { sessionID, info } = event.properties ?? {}
      if (event.type === "session.created" && info?.parentID) {
        known(info.id).root = known(info.parentID).root ?? info.parentID
      } else if (EVENTS.test(event.type)) {
        events = events.then(() => send("event", sessionID, event))
      }
    },
  }
}
