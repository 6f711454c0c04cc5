// The host logs deprecations, such as PendingMigrationError, only for an extension under
// development. So this test is in the suite, and would find nothing with the installed VSIX.
import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';

/** The entries of exthost.log (desktop VS Code) or remoteexthost.log (code-server). */
function readLogEntries() {
  const logDirectory = join(vscode.workspace.workspaceFolders![0].uri.fsPath, '..', 'user', 'logs');
  return globSync('**/*exthost.log', { cwd: logDirectory }).flatMap((path) =>
    readFileSync(join(logDirectory, path), 'utf8').split(/^(?=\d{4}-\d\d-\d\d )/m),
  );
}

describe('The extension host log', () => {
  it('has no error or warning from this extension', () => {
    const { extensionPath } = vscode.extensions.getExtension('ceteris.ceteris')!;
    const entries = readLogEntries();
    assert.ok(entries.some((entry) => entry.includes('doActivateExtension ceteris.ceteris')));
    // The editor's built-in extensions write to the same log.
    const markers = [join(extensionPath, 'dist'), 'ceteris.ceteris', 'Deprecation Warning'];
    const problems = entries.filter(
      (entry) =>
        /\[(error|warning)\]/.test(entry) && markers.some((marker) => entry.includes(marker)),
    );
    assert.deepEqual(problems, []);
  });
});
