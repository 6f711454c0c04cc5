// The whole analysis of a panel against did's fit and aggregations, process against process.
import { writeFileSync } from 'node:fs';
import Papa from 'papaparse';
import { moderatedPanel, simulatePanel } from '../../simulation/adoption-panels.ts';
import { formatCount } from '../../src/schema/format.ts';
import { getTemporaryPath } from '../files.ts';
import { getPeerCommand } from '../peers/run.ts';
import type { Suite } from '../suite.ts';
import { compareCosts, measureCli, measureProcess } from '../timing.ts';

/** Beyond this, did's bootstrap takes many minutes. */
const MAX_BOOTSTRAP_ROWS = 100_000;
const ROLE_FLAGS = '--treatment t --outcome y --unit unit --period period'.split(' ');

function writePanel(rowCount: number): string {
  const unitCount = Math.round(rowCount / moderatedPanel.periodCount);
  const { rows } = simulatePanel({ ...moderatedPanel, unitCount }, 1);
  const fields = Object.keys(rows[0]);
  const data = rows.map((row) => fields.map((field) => Number(row[field].toPrecision(7))));
  const path = getTemporaryPath(`panel-${rowCount}.csv`);
  writeFileSync(path, Papa.unparse({ fields, data }));
  return path;
}

export const suite: Suite = async function* ({ draws }) {
  for (const rowCount of [5000, draws(1_000_000)]) {
    const path = writePanel(rowCount);
    for (const [label, formula, ...flags] of [
      ['no covariates', '~1', '--no-covariates'],
      ['two covariates', '~x1+x2', '--covariates', 'x1,x2'],
    ]) {
      const ownCost = measureCli('estimate', path, ...ROLE_FLAGS, ...flags);
      for (const mode of rowCount > MAX_BOOTSTRAP_ROWS ? ['analytic'] : ['analytic', 'bootstrap']) {
        const peerCost = measureProcess(...getPeerCommand('did.R', path, formula, mode));
        yield compareCosts(
          `Panel of ${formatCount(rowCount)} rows, ${label}, against did (${mode})`,
          ownCost,
          peerCost,
        );
      }
    }
  }
};
