import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { generateTrialCsv } from '../trial.ts';
import { waitUntil } from '../driver/wait.ts';

const { executeCommand } = vscode.commands;
const extension = vscode.extensions.getExtension('ceteris.ceteris')!;
const workspace = vscode.workspace.workspaceFolders![0].uri;

function listResultTabs() {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap(({ input, group }) =>
      input instanceof vscode.TabInputCustom && input.viewType === 'ceteris.result'
        ? [{ uri: input.uri, column: group.viewColumn }]
        : [],
    );
}

/** Runs `command`, and accepts the default item of each quick pick. */
async function runWithDefaults(command: string, target?: vscode.Uri) {
  let isFinished = false;
  void executeCommand(command, target).then(() => (isFinished = true));
  await waitUntil(`${command} to end`, async () => {
    await executeCommand('workbench.action.acceptSelectedQuickOpenItem');
    return isFinished;
  });
}

/** The most recently stored result. The user data directory is a sibling of the workspace. */
function readLastResult() {
  const storageDirectory = join(workspace.fsPath, '..', 'user', 'User', 'workspaceStorage');
  const resultPaths = readdirSync(storageDirectory, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('result.ceteris.json'))
    .sort();
  return JSON.parse(readFileSync(join(storageDirectory, resultPaths.at(-1)!), 'utf8'));
}

function writeFile(name: string, text: string) {
  const uri = vscode.Uri.joinPath(workspace, name);
  writeFileSync(uri.fsPath, text);
  return uri;
}

describe('The extension', () => {
  afterEach(async () => {
    for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
      await vscode.window.showTextDocument(document);
      await executeCommand('workbench.action.revertAndCloseActiveEditor');
    }
    await executeCommand('workbench.action.closeAllEditors');
  });

  it('registers every command that it contributes', async () => {
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    for (const { command } of extension.packageJSON.contributes.commands)
      assert.ok(registered.includes(command), command);
  });

  it('analyses an untitled editor, beside that editor', async () => {
    await vscode.window.showTextDocument(
      await vscode.workspace.openTextDocument({ content: generateTrialCsv(200) }),
    );
    await runWithDefaults('ceteris.estimate');
    assert.equal(listResultTabs()[0].column, vscode.ViewColumn.Two);
    const { rows, dataset } = readLastResult();
    assert.deepEqual([rows.read, dataset.path], [200, undefined]);
  });

  it('analyses the unsaved text of a file, and copies its command once it is saved', async () => {
    const uri = writeFile("it's edited.csv", generateTrialCsv(250));
    const editor = await vscode.window.showTextDocument(uri);
    await editor.edit((edit) => edit.delete(new vscode.Range(1, 0, 51, 0)));
    await runWithDefaults('ceteris.estimate', uri);
    assert.equal(readLastResult().rows.read, 200);
    await editor.document.save();
    await executeCommand('ceteris.copyCommand', listResultTabs()[0].uri);
    const command = await vscode.env.clipboard.readText();
    assert.match(command, /^ceteris estimate 'it'.*s edited\.csv' --treatment treated/);
  });

  it('reruns a result file, whose request cannot choose the back end', async () => {
    const saved = readLastResult();
    writeFile('beside.csv', generateTrialCsv(220));
    saved.dataset.path = 'beside.csv';
    saved.request.settings.backend = 'node';
    const uri = writeFile('shared.ceteris.json', JSON.stringify(saved));
    await executeCommand('vscode.open', uri);
    assert.equal(listResultTabs()[0].uri.toString(), uri.toString());
    await executeCommand('ceteris.rerun');
    const { rows, request } = readLastResult();
    assert.deepEqual([rows.read, request.settings], [220, {}]);
  });

  it('validates a result file that is opened as text', async () => {
    const uri = writeFile('wrong.ceteris.json', '{ "formatVersion": 1, "rows": "many" }');
    await executeCommand('vscode.openWith', uri, 'default');
    await waitUntil('a diagnostic for "rows"', () =>
      vscode.languages
        .getDiagnostics(uri)
        .some(({ message }) => message.includes('Expected "object"')),
    );
  });
});
