// Analyses the bundled example, then shows the result in VS Code if that is installed.
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { spawnSync } from 'cross-spawn';

const RESULT_PATH = join('.cache', 'blood-pressure.ceteris.json');
const MACOS_CODE_PATH = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';

mkdirSync('.cache', { recursive: true });
const roleFlags = '--treatment new_drug --outcome sbp_change --all-covariates --exclude patient_id';
const estimateArgs = [
  'estimate',
  'examples/blood-pressure.csv',
  ...roleFlags.split(' '),
  '--out',
  RESULT_PATH,
];
console.log(`> ceteris ${estimateArgs.join(' ')}\n`);
const { status } = spawnSync(process.execPath, ['dist/cli.js', ...estimateArgs], {
  stdio: 'inherit',
});
if (status !== 0) process.exit(status ?? 1);

const editor = spawnSync(existsSync(MACOS_CODE_PATH) ? MACOS_CODE_PATH : 'code', [
  `--extensionDevelopmentPath=${resolve()}`,
  resolve('examples'),
  resolve(RESULT_PATH),
]);
console.log(
  editor.status === 0
    ? '\nThe result is opening in VS Code, with Ceteris loaded.'
    : `
VS Code could not be started with the "code" command. To see this result in its panel:
  1. Run "npm run package", which writes ceteris.vsix.
  2. In VS Code, run "Extensions: Install from VSIX…" and choose that file.
  3. Open ${RESULT_PATH}, or right-click a CSV file and choose "Estimate CATE".`,
);
