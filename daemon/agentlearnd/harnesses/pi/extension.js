// agentlearnd's extension for pi. `agentlearnd setup` writes this file and `agentlearnd uninstall` removes it.
//
// It passes each event to the hook client and carries out the reply. The client has a deadline, and any failure
// reads as an empty reply, so pi goes on as if the extension were not there.
import { spawn } from "node:child_process"
import { setTimeout as sleep } from "node:timers/promises"

const CLIENT = ["agentlearnd", "hook", "pi"]
const TIMEOUT_MS = 10_000
const PATIENCE_MS = 15_000 // for a turn to end, or a message to begin one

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

async function confirm(reply, error) {
  if (reply.receipts) await ask({ hook: "handed", receipts: reply.receipts, error })
}

// pi loads it anew for each session.
export default function (pi) {
  if (!["", "0"].includes(process.env.AGENTLEARND_DISABLE ?? "")) return
  const closing = new AbortController()
  const warnings = new Map() // by call, until its result
  let prompted = false
  let running = false
  let refused = false // the prompt of this turn
  let listening = false
  let undelivered // our message, until pi takes it up
  let ending = Promise.resolve() // pi does not wait for the end of a turn to be reported, and the next must.
  let obeying = Promise.resolve()

  // `pi -p` has no UI, and exits as soon as its turn ends.
  function about(ctx) {
    return { session: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, one_turn: !ctx.hasUI }
  }

  function aboutCall(event, ctx) {
    return { ...about(ctx), hook: event.type, tool: event.toolName, call_id: event.toolCallId, input: event.input }
  }

  async function until(condition) {
    const deadline = Date.now() + PATIENCE_MS
    while (!closing.signal.aborted && !condition() && Date.now() < deadline) await sleep(20)
  }

  // pi reports no failure to its caller, so a message is confirmed only once it shows in the conversation.
  async function obey(reply, ctx) {
    if (reply.abort) ctx.abort()
    if (reply.prompt) {
      await until(() => !running && ctx.isIdle())
      undelivered = reply.prompt
      pi.sendUserMessage(reply.prompt, { deliverAs: "followUp" })
      await until(() => !undelivered)
      if (undelivered) return
    }
    await confirm(reply)
  }

  async function listen(ctx) {
    const payload = { ...about(ctx), hook: "listen" }
    listening = true
    for (let reply; (reply = await ask(payload, closing.signal)).receipts; ) {
      obeying = obey(reply, ctx).catch((error) => confirm(reply, `pi refused: ${error.message}`))
      await obeying
    }
    listening = false
  }

  pi.on("before_agent_start", async (event, ctx) => {
    prompted = running = true
    await ending
    const reply = await ask({ ...about(ctx), hook: event.type, prompt: event.prompt })
    refused = Boolean(reply.refusal)
    if (refused) ctx.ui.notify(reply.refusal, "warning")
    await confirm(reply)
    if (!listening) listen(ctx).catch(() => {})
    if (reply.context) return { message: { customType: "agentlearnd", content: reply.context, display: false } }
  })

  // The first moment at which a turn can be ended, just before its request.
  pi.on("context", (event, ctx) => {
    if (refused) ctx.abort()
  })

  pi.on("message_start", ({ message }) => {
    if (message.role === "user" && message.content[0]?.text === undelivered) undelivered = undefined
  })

  pi.on("tool_call", async (event, ctx) => {
    const reply = await ask(aboutCall(event, ctx))
    if (reply.abort) ctx.abort()
    await confirm(reply)
    if (reply.refusal) return { block: true, reason: reply.refusal }
    if (reply.context) warnings.set(event.toolCallId, reply.context)
  })

  pi.on("tool_result", async (event, ctx) => {
    const content = event.content?.filter((block) => block.type === "text")
    const reply = await ask({ ...aboutCall(event, ctx), content, is_error: event.isError })
    const text = [warnings.get(event.toolCallId), reply.context].filter(Boolean).join("\n\n")
    warnings.delete(event.toolCallId)
    await confirm(reply)
    if (text) return { content: [...(event.content ?? []), { type: "text", text }] }
  })

  pi.on("agent_end", (event, ctx) => {
    running = refused = false
    if (!closing.signal.aborted) ending = ask({ ...about(ctx), hook: event.type })
  })

  pi.on("session_shutdown", async (event, ctx) => {
    closing.abort()
    await Promise.all([obeying, ending])
    if (prompted && event.reason !== "reload") await ask({ ...about(ctx), hook: event.type })
  })
}
