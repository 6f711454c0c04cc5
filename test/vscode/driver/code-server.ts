// VS Code as code-server in Chromium, for machines that cannot download the desktop editor.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import which from 'which';
import { waitUntil } from './wait.ts';

export const codeServerPrefix = process.env.CETERIS_CODE_SERVER;

/** @param configDirectory Receives code-server's configuration and data files. */
function buildCommand(configDirectory: string, flags: string[]) {
  const entry = join(codeServerPrefix!, 'share/code-server/out/node/entry.js');
  const env = {
    ...process.env,
    EXTENSIONS_GALLERY: '{}',
    XDG_CONFIG_HOME: configDirectory,
    XDG_DATA_HOME: configDirectory,
  };
  return { node: join(codeServerPrefix!, 'bin/node'), args: [entry, ...flags], env };
}

export function installInCodeServer(configDirectory: string, flags: string[]) {
  const { node, args, env } = buildCommand(configDirectory, flags);
  execFileSync(node, args, { env, stdio: 'pipe' });
}

export async function startCodeServer(configDirectory: string, flags: string[], scale = 1) {
  const { node, args, env } = buildCommand(configDirectory, [
    ...flags,
    ...'--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check'.split(' '),
    ...'--disable-proxy --disable-getting-started-override'.split(' '),
  ]);
  const server = spawn(node, args, { env, detached: true });
  const exited = once(server, 'exit');
  const killServer = () => server.exitCode === null && process.kill(-server.pid!, 'SIGKILL');
  process.on('exit', killServer);
  let output = '';
  for (const stream of [server.stdout, server.stderr])
    stream.on('data', (text) => (output += text));
  const serverUrl = await waitUntil('code-server to listen', () => {
    if (server.exitCode !== null) throw new Error(`code-server exited:\n${output}`);
    return /listening on (http:\S+)/.exec(output)?.[1];
  });

  const browser = await chromium.launch({
    executablePath: await which('chromium'),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
  const page = await browser.newPage({
    deviceScaleFactor: scale,
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  async function close() {
    await browser.close();
    process.off('exit', killServer);
    killServer();
    await exited;
  }
  return { page, address: new URL(serverUrl), close };
}
