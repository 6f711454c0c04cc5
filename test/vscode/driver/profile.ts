import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';

const SETTINGS = {
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'files.simpleDialog.enable': true,
  'git.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'window.dialogStyle': 'custom',
  'window.menuStyle': 'custom',
  'window.titleBarStyle': 'custom',
  'workbench.colorTheme': 'Default Light Modern',
  'workbench.quickOpen.closeOnFocusLost': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
};

/** Shared by the profiles of this process, so that the VSIX is installed once. */
const EXTENSIONS_DIRECTORY = mkdtempSync(join(tmpdir(), 'ceteris-extensions-'));
process.on('exit', () => rmSync(EXTENSIONS_DIRECTORY, { recursive: true, force: true }));

/** A temporary user profile and workspace. */
export class Profile {
  readonly root = mkdtempSync(join(tmpdir(), 'ceteris-'));
  readonly workspace: string;
  private readonly userData = join(this.root, 'user');
  readonly flags = ['--user-data-dir', this.userData, '--extensions-dir', EXTENSIONS_DIRECTORY];

  constructor(settings = {}, workspaceName = 'my étude') {
    this.workspace = join(this.root, workspaceName);
    mkdirSync(this.workspace);
    // code-server is a remote editor, and takes machine-scoped settings from a file of their own.
    for (const scope of ['User', 'Machine']) {
      const directory = join(this.userData, scope);
      mkdirSync(directory, { recursive: true });
      writeFileSync(join(directory, 'settings.json'), JSON.stringify({ ...SETTINGS, ...settings }));
    }
  }

  resolvePath(name: string) {
    return join(this.workspace, name);
  }

  writeFile(name: string, content: string | Uint8Array) {
    writeFileSync(this.resolvePath(name), content);
    return this.resolvePath(name);
  }

  readFile(name: string) {
    return readFileSync(this.resolvePath(name), 'utf8');
  }

  private findFiles(directory: string, name: string) {
    return readdirSync(join(this.userData, directory), { recursive: true, encoding: 'utf8' })
      .filter((path) => basename(path) === name)
      .map((path) => join(this.userData, directory, path));
  }

  /** The storage directory of each analysis, oldest first. */
  listResultDirectories() {
    const directories = this.findFiles('User', 'entry.json').map(dirname);
    return directories.sort((a, b) => basename(a).localeCompare(basename(b)));
  }

  readLastResult() {
    return JSON.parse(
      readFileSync(join(this.listResultDirectories().at(-1)!, 'result.ceteris.json'), 'utf8'),
    );
  }

  /** The entries of the extension's log, oldest first. */
  private readLogEntries() {
    return this.findFiles('logs', 'Ceteris.log')
      .flatMap((path) => readFileSync(path, 'utf8').split(/^(?=\d{4}-\d\d-\d\d )/m))
      .sort();
  }

  /** The logged errors that have a stack trace. */
  listInternalErrors() {
    return this.readLogEntries().filter((entry) => /\[error\].*\sat .*:\d+:\d+/s.test(entry));
  }

  /** The child processes that the extension has started, oldest first, parsed from its log. */
  listChildProcesses() {
    return this.readLogEntries().flatMap((line) => {
      const [, job, pid, host] = /(\w+) \(process (\d+)\): started by (\d+)/.exec(line) ?? [];
      return job ? [{ job, pid: Number(pid), host: Number(host) }] : [];
    });
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}
