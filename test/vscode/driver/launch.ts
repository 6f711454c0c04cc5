import { resolve } from 'node:path';
import { downloadAndUnzipVSCode, runVSCodeCommand } from '@vscode/test-electron';
import { _electron } from 'playwright-core';
import { codeServerPrefix, installInCodeServer, startCodeServer } from './code-server.ts';
import type { Profile } from './profile.ts';
import { TIMEOUT_MS } from './wait.ts';
import { Workbench } from './workbench.ts';

interface LaunchOptions {
  /** A directory, a `.code-workspace` file, or null for an empty window. */
  open?: string | null;
  restricted?: boolean;
  /** Device pixels per CSS pixel. */
  scale?: number;
}

let installation: Promise<void> | undefined;

async function installExtension({ root, flags }: Profile) {
  const installFlags = [...flags, '--install-extension', resolve('ceteris.vsix')];
  if (codeServerPrefix) installInCodeServer(root, installFlags);
  else await runVSCodeCommand(installFlags);
}

async function launchInBrowser(profile: Profile, flags: string[], { open, scale }: LaunchOptions) {
  const { page, address, close } = await startCodeServer(profile.root, flags, scale);
  if (!open) address.searchParams.set('ew', 'true');
  else address.searchParams.set(open.endsWith('.code-workspace') ? 'workspace' : 'folder', open);
  await page.goto(address.href);
  return { page, close };
}

async function launchDesktop(
  _profile: Profile,
  flags: string[],
  { open, scale = 1 }: LaunchOptions,
) {
  const application = await _electron.launch({
    executablePath: await downloadAndUnzipVSCode(),
    args: [
      ...flags,
      ...'--no-sandbox --disable-updates --skip-welcome --skip-release-notes'.split(' '),
      `--force-device-scale-factor=${scale}`,
      open ?? '--new-window',
    ],
  });
  return { page: await application.firstWindow(), close: () => application.close() };
}

/** Opens a window with ceteris.vsix installed. */
export async function launchEditor(profile: Profile, options: LaunchOptions = {}) {
  await (installation ??= installExtension(profile));
  const flags = [...profile.flags, ...(options.restricted ? [] : ['--disable-workspace-trust'])];
  const start = codeServerPrefix ? launchInBrowser : launchDesktop;
  const { page, close } = await start(profile, flags, { open: profile.workspace, ...options });
  page.setDefaultTimeout(TIMEOUT_MS);
  await page.setViewportSize({ width: 1440, height: 900 });
  const workbench = new Workbench(page, profile, close);
  try {
    await workbench.waitUntilReady();
  } catch (error) {
    await workbench.saveScreenshot('launch');
    await close();
    throw error;
  }
  return workbench;
}
