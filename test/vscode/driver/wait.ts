import { setTimeout as sleep } from 'node:timers/promises';

/** The timeout of every wait. */
export const TIMEOUT_MS = Number(process.env.CETERIS_TIMEOUT_MS ?? 90_000);
const POLL_INTERVAL_MS = 50;

/** Polls until `predicate` returns a truthy value, and returns that value. */
export async function waitUntil<T>(description: string, predicate: () => T | Promise<T>) {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    const value = await predicate();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${description}.`);
    await sleep(POLL_INTERVAL_MS);
  }
}

export function isProcessRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
