// The `prepare` script: builds dist/, also under `npm install --global git+URL`.
//
// To build a git dependency, npm runs `npm install` in a temporary clone. That command inherits
// `--global`, so instead of installing the clone's dependencies it replaces the package's global
// directory with a symbolic link to the clone, which npm later deletes. Both effects are undone here.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { env } = process;
const isInsideGitInstall = Boolean(env._PACOTE_NO_PREPARE_);
const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';

function runNpm(...args: string[]): string {
  return execFileSync(process.execPath, [env.npm_execpath!, ...args], { encoding: 'utf8' }).trim();
}

if (isInsideGitInstall && isGlobal) {
  const packageDirectory = join(runNpm('root', '--global'), env.npm_package_name!);
  if (existsSync(packageDirectory) && realpathSync(packageDirectory) === realpathSync('.')) {
    unlinkSync(packageDirectory);
    mkdirSync(packageDirectory);
  }
  const localArgs = ['--global=false', '--location=project', '--prefix=.'];
  runNpm('ci', ...localArgs, '--include=dev', '--ignore-scripts', '--no-audit');
}
await import('./build.ts');
