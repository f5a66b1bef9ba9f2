import * as vscode from "vscode";
import { ExecuteCommandSignature, LanguageClient } from "vscode-languageclient/node";
import { ReportPanel } from "./report";

const LANGUAGES = ["tlaplus", "tlaplus_cfg", "fsp"];

let client: LanguageClient | undefined;

function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("symcheck");
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const panel = new ReportPanel();
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.{tla,cfg}");
  const output = vscode.window.createOutputChannel("symcheck");
  const restart = async (): Promise<void> => {
    await deactivate();
    await start(panel, watcher, output);
  };
  context.subscriptions.push(
    panel,
    watcher,
    output,
    vscode.commands.registerCommand("symcheck.restart", restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("symcheck.path")) {
        await restart();
      } else if (change.affectsConfiguration("symcheck") && client?.isRunning()) {
        await client.sendNotification("workspace/didChangeConfiguration", { settings: settings() });
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const old = client;
  client = undefined;
  if (old?.isRunning()) {
    await old.dispose();
  }
}

async function start(panel: ReportPanel, watcher: vscode.FileSystemWatcher, output: vscode.OutputChannel): Promise<void> {
  const command = settings().get("path", "symcheck");

  // A lens names its model. From the palette, it is that of the file in front.
  const executeCommand = async (name: string, given: unknown[], next: ExecuteCommandSignature): Promise<unknown> => {
    const document = vscode.window.activeTextEditor?.document;
    const isOwn = given.length === 0 && document !== undefined && LANGUAGES.includes(document.languageId);
    const result = (await next(name, isOwn ? [document.uri.toString()] : given)) as { report: string | null } | null;
    if (result?.report) {
      await panel.show(vscode.Uri.parse(result.report));
    }
    return result;
  };

  client = new LanguageClient(
    "symcheck",
    // Some systems look for a program in the working folder first, so that is never the workspace.
    { command, args: ["lsp"], options: { cwd: __dirname } },
    {
      documentSelector: LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
      initializationOptions: settings,
      synchronize: { fileEvents: watcher },
      middleware: { executeCommand },
      outputChannel: output,
    },
  );
  try {
    await client.start();
  } catch {
    const message = `Cannot run "${command} lsp". Install symcheck, or set symcheck.path to its binary.`;
    void vscode.window
      .showErrorMessage(message, "Open the setting")
      .then((wanted) => wanted && vscode.commands.executeCommand("workbench.action.openSettings", "symcheck.path"));
  }
}
