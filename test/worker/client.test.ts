import { fork } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../src/schema/errors.ts';
import { requestSchema } from '../../src/schema/request.ts';
import { JobClient } from '../../src/worker/client.ts';
import type { JobEvent } from '../../src/worker/protocol.ts';
import { isProcessRunning, waitUntil } from '../vscode/driver/wait.ts';
import { generateTrialCsv, TRIAL_EFFECT } from '../vscode/trial.ts';

const SCRIPT = resolve('dist/child.js');

function createEstimateJob(rowCount: number, outcome = 'score') {
  const request = requestSchema.parse({
    treatment: 'treated',
    outcome,
    covariates: ['age', 'weight'],
  });
  const source = { name: 'trial.csv', text: generateTrialCsv(rowCount) };
  return { name: 'estimate', input: { source, request, threads: 1 } } as const;
}

/** A client, and the process id of its latest job. */
function createClient(script = SCRIPT) {
  const lines: string[] = [];
  const getChildPid = () => Number(/process (\d+)/.exec(lines.at(-1)!)![1]);
  const waitForExit = () => waitUntil('the child to exit', () => !isProcessRunning(getChildPid()));
  return {
    client: new JobClient(script, (line) => lines.push(line)),
    lines,
    pid: getChildPid,
    ended: waitForExit,
  };
}

describe('a job in a child process', () => {
  it('suggests a horizon for a time to an event', async () => {
    const roles = { treatment: 'new_drug', outcome: 'status', time: 'follow_up_months' };
    const source = { name: 'heart-failure.csv', path: resolve('examples/heart-failure.csv') };
    const input = { source, request: requestSchema.parse({ ...roles, covariates: [] }) };
    expect(await createClient().client.run({ name: 'followUp', input })).toMatchObject({
      unit: 'months',
      horizons: [36, 24, 18],
      readings: [{ event: 'died' }],
    });
  });

  it('sends the tree before the scores, then a result that scores rows, and exits', async () => {
    const { client, ended: waitForExit } = createClient();
    const job = createEstimateJob(300);
    const events: JobEvent[] = [];
    const result = await client.run(job, {}, (event) => events.push(event));
    expect(result.contrasts[0].effect!.estimate).toBeCloseTo(TRIAL_EFFECT, 0);
    const partialContrasts = events.flatMap((event) =>
      event.type === 'update' ? event.result.contrasts : [],
    );
    expect(partialContrasts.some(({ tree, scores }) => tree && !scores)).toBe(true);
    await waitForExit();

    let csv = '';
    const source = { name: 'new.csv', text: generateTrialCsv(20_000) };
    for await (const text of client.stream({ name: 'score', input: { result, source } }))
      csv += text;
    expect(csv.trimEnd().split('\n')).toHaveLength(20_001);
    await waitForExit();
  });

  it('streams the rows of an analysis, and exits', async () => {
    const { client, ended: waitForExit } = createClient();
    const { source, request } = createEstimateJob(200).input;
    const input = { source, request: { ...request, covariates: [], where: ['treated != NA'] } };
    const chunks = await Array.fromAsync(client.stream({ name: 'rows', input }));
    const lines = chunks.join('').trimEnd().split(/\r?\n/);
    expect(lines[0]).toMatch(/row,.*arm,propensity,weight,score,effect$/);
    expect(lines).toHaveLength(201);
    await waitForExit();
  });

  it('rethrows an InputError with its class', async () => {
    const failure = await createClient()
      .client.run(createEstimateJob(50, 'scor'))
      .catch((error) => error);
    expect(failure).toBeInstanceOf(InputError);
    expect(failure.message).toContain('score');
  });

  it('exits when it is cancelled', async () => {
    const { client, ended: waitForExit } = createClient();
    const cancellation = new AbortController();
    const running = client.run(createEstimateJob(5000), cancellation, () => cancellation.abort());
    await expect(running).rejects.toMatchObject({ name: 'AbortError' });
    await waitForExit();
  });

  it('rejects when its process is killed', async () => {
    const { client, pid: getChildPid } = createClient();
    const running = client.run(
      createEstimateJob(5000),
      {},
      () => isProcessRunning(getChildPid()) && process.kill(getChildPid(), 'SIGKILL'),
    );
    await expect(running).rejects.toThrow(/The analysis process (was killed|stopped)/);
  });

  it('rejects when its process cannot start, and logs why', async () => {
    const { client, lines } = createClient(resolve('dist/absent.js'));
    await expect(client.run(createEstimateJob(50))).rejects.toThrow('exit status 1');
    expect(lines.join()).toContain('Cannot find module');
  });

  it('exits while busy when its parent disconnects', async () => {
    const child = fork(SCRIPT, { serialization: 'advanced', execArgv: [] });
    await once(child, 'message');
    child.send({ type: 'start', job: createEstimateJob(50_000) });
    await once(child, 'message');
    child.disconnect();
    const [status] = await once(child, 'exit');
    expect(status).not.toBe(0);
  });
});
