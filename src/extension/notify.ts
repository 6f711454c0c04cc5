import * as vscode from 'vscode';
import { InputError } from '../schema/errors.ts';
import { escapeMarkup } from './plain-text.ts';

export const log = vscode.window.createOutputChannel('Ceteris', { log: true });

/** Buttons of a notification, by their labels. */
type NotificationActions = Record<string, () => unknown>;

export function isCancellation(error: unknown): boolean {
  return (
    error instanceof vscode.CancellationError ||
    (error instanceof Error && error.name === 'AbortError')
  );
}

/** Shows a notification without waiting for it: it may never be answered. */
export function notify(
  level: 'Information' | 'Warning' | 'Error',
  message: string,
  actions: NotificationActions = {},
): void {
  void vscode.window[`show${level}Message`](escapeMarkup(message), ...Object.keys(actions)).then(
    (label) => (label ? runAndReportErrors(actions[label]) : undefined),
  );
}

export function logFailure(error: unknown): void {
  if (!isCancellation(error))
    log.error(error instanceof InputError ? error.message : (error as Error));
}

export function notifyFailure(error: unknown, prefix = ''): void {
  if (isCancellation(error)) return;
  logFailure(error);
  const message = error instanceof Error ? error.message : String(error);
  notify(
    'Error',
    prefix + message,
    error instanceof InputError ? {} : { 'Show Log': () => log.show() },
  );
}

/** Runs something that the user asked for. A failure becomes one notification; cancelling, none. */
export async function runAndReportErrors(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    notifyFailure(error);
  }
}

/** Runs `task` under a progress message whose Cancel button aborts the signal. */
export async function withProgress<T>(
  location: vscode.ProgressLocation,
  title: string,
  task: (signal: AbortSignal, report: (message: string) => void) => Promise<T>,
): Promise<T> {
  const options = { location, title: escapeMarkup(title), cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const cancellation = new AbortController();
    token.onCancellationRequested(() => cancellation.abort());
    return task(cancellation.signal, (message) =>
      progress.report({ message: escapeMarkup(message) }),
    );
  });
}
