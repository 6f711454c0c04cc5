import type { Progress } from '../schema/common.ts';
import { sanitizeLine, printStderr } from './output.ts';

const BAR_WIDTH = 24;

/** Shows a job's progress on standard error: a bar on a terminal, otherwise one line for each stage. */
export async function withProgress<T>(
  job: (onProgress: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  const interactive = stderr.isTTY && process.env.TERM !== 'dumb';
  const stages = new Set<string>();
  const announce = ({ stage }: Progress) => {
    if (!stages.has(stage)) printStderr(`${stage}…`);
    stages.add(stage);
  };

  let drawn = '';
  const redraw = (line: string) => {
    if (line === drawn) return;
    stderr.cursorTo(0);
    stderr.write(line.slice(0, (stderr.columns || 80) - 1));
    stderr.clearLine(1);
    drawn = line;
  };
  const drawBar = ({ stage, fraction }: Progress) => {
    const bar = '█'.repeat(Math.round(BAR_WIDTH * fraction)).padEnd(BAR_WIDTH, '░');
    redraw(`${bar} ${String(Math.floor(100 * fraction)).padStart(3)}% ${sanitizeLine(stage)}`);
  };

  try {
    return await job(interactive ? drawBar : announce);
  } finally {
    redraw('');
  }
}
