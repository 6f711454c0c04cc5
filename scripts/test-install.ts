// Installs the command line outside the checkout in every documented way, and runs its main job.
// The git installs take the last commit, not the working tree.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { spawnSync } from 'cross-spawn';

const TRUE_EFFECT = 5.4; // The mean of 3 + 0.8 x1², with x1 uniform on (−3, 3).
const INSTALL_ARGS = ['install', '--no-audit', '--no-fund', '--prefer-offline'];

interface Installation {
  workingDirectory: string;
  packageDirectory: string;
  executable: string;
}

/** Returns the standard output of `command`, and throws if its exit status is not 0. */
function runCommand(cwd: string, command: string, ...args: string[]): string {
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    cwd,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  assert.equal(status, 0, `${command} ${args.join(' ')} failed:\n${error ?? stderr}`);
  return stdout;
}

function installInProject(directory: string, source: string): Installation {
  mkdirSync(directory);
  writeFileSync(join(directory, 'package.json'), '{ "private": true }');
  runCommand(directory, 'npm', ...INSTALL_ARGS, source);
  return {
    workingDirectory: directory,
    packageDirectory: join(directory, 'node_modules', 'ceteris'),
    executable: join(directory, 'node_modules', '.bin', 'ceteris'),
  };
}

function installGlobally(prefix: string, source: string): Installation {
  mkdirSync(prefix, { recursive: true });
  const globalArgs = ['--global', '--prefix', prefix];
  runCommand(prefix, 'npm', ...INSTALL_ARGS, ...globalArgs, '--allow-scripts=ceteris', source);
  return {
    workingDirectory: prefix,
    packageDirectory: join(runCommand(prefix, 'npm', 'root', ...globalArgs).trim(), 'ceteris'),
    executable: join(prefix, process.platform === 'win32' ? '' : 'bin', 'ceteris'),
  };
}

function verifyInstallation(description: string, installation: Installation): void {
  const { workingDirectory, packageDirectory, executable } = installation;
  assert.ok(existsSync(join(packageDirectory, 'dist', 'THIRD-PARTY-NOTICES.txt')));

  const runCli = (...args: string[]): string => runCommand(workingDirectory, executable, ...args);
  const dataset = join(packageDirectory, 'examples', 'paper-design.csv');
  const flags = '--treatment a --outcome y --all-covariates --threads 2 --out a.ceteris.json';
  const { effects } = JSON.parse(runCli('estimate', dataset, ...flags.split(' '), '--json'));
  assert.ok(Math.abs(effects[0].estimate - TRUE_EFFECT) < 0.3, JSON.stringify(effects));
  assert.match(runCli('predict', 'a.ceteris.json', dataset), /^.*,cate,cate_lower,cate_upper/);
  runCli('report', 'a.ceteris.json', '--out', 'a.html');
  assert.match(readFileSync(join(workingDirectory, 'a.html'), 'utf8'), /<script/);
  console.log(`Installed ${description}: estimate, predict and report work.`);
}

using temporary = mkdtempDisposableSync(join(tmpdir(), 'ceteris install '));
const [{ filename }] = JSON.parse(
  runCommand('.', 'npm', 'pack', '--json', '--pack-destination', temporary.path),
);
const tarball = join(temporary.path, filename);
const gitUrl = `git+${pathToFileURL(resolve()).href}`;
const [project, prefix] = ['project', 'prefix'].map((name) => join(temporary.path, name));

verifyInstallation('from git into a project', installInProject(project, gitUrl));
verifyInstallation('from a tarball', installGlobally(`${prefix}-tarball`, tarball));
verifyInstallation('from git globally', installGlobally(prefix, gitUrl));
verifyInstallation(
  'from git over an earlier install',
  installGlobally(`${prefix}-tarball`, gitUrl),
);
