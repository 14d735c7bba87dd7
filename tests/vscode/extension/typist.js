// Types the lines of ~/plan.json into a terminal for each shell, and writes what VS Code made of them to ~/seen.json.
const fs = require("fs");
const os = require("os");
const vscode = require("vscode");

const PATIENCE_MS = 30000;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function until(condition) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!condition() && Date.now() < deadline) await pause(50);
  return condition();
}

const executions = [];
vscode.window.onDidStartTerminalShellExecution(async ({ execution }) => {
  const seen = { execution, output: "" };
  executions.push(seen);
  for await (const text of execution.read()) seen.output += text;
});
vscode.window.onDidEndTerminalShellExecution(({ execution, exitCode }) => {
  const seen = executions.find((each) => each.execution === execution);
  Object.assign(seen, { line: execution.commandLine.value, status: exitCode, hasEnded: true });
});

async function type(terminal, line) {
  const index = executions.length;
  terminal.sendText(line);
  await until(() => executions[index]?.hasEnded);
  await pause(300);
}

async function drive({ shellPath, lines }) {
  const terminal = vscode.window.createTerminal({ shellPath });
  const shell = shellPath.split("/").pop();
  terminal.show();
  if (!(await until(() => terminal.shellIntegration))) throw new Error(`${shell} has no shell integration`);
  await pause(1000);
  executions.length = 0;
  for (const line of lines) await type(terminal, line);
  const commands = executions.map(({ line, status, output }) => ({ line, status, output }));

  terminal.sendText("sleep 100");
  await until(() => terminal.name === "sleep");
  const busyTab = terminal.name;
  terminal.sendText("\x03", false);
  await until(() => terminal.name === shell);
  const idleTab = terminal.name;

  await vscode.commands.executeCommand("workbench.action.terminal.split");
  const split = await until(() => vscode.window.activeTerminal !== terminal && vscode.window.activeTerminal);
  await until(() => split.shellIntegration?.cwd);
  return { commands, busyTab, idleTab, directories: [terminal, split].map((each) => each.shellIntegration?.cwd?.path) };
}

exports.activate = async () => {
  const seen = {};
  fs.writeFileSync(`${os.homedir()}/started`, "");
  try {
    await vscode.commands.executeCommand("workbench.action.closeAuxiliaryBar");
    await vscode.commands.executeCommand("workbench.action.toggleMaximizedPanel");
    for (const [shell, plan] of Object.entries(JSON.parse(fs.readFileSync(`${os.homedir()}/plan.json`)))) {
      seen[shell] = await drive(plan);
    }
  } finally {
    fs.writeFileSync(`${os.homedir()}/seen.tmp`, JSON.stringify(seen));
    fs.renameSync(`${os.homedir()}/seen.tmp`, `${os.homedir()}/seen.json`);
  }
};
