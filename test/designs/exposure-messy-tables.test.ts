import { describe, expect, test } from 'vitest';
import { covers, estimateSections } from '../../bench/exposure.ts';
import { analyze } from '../../src/engine/analyze.ts';
import { Random } from '../../src/engine/numeric/random.ts';
import { mean } from '../../src/engine/numeric/statistics.ts';
import { formatEffect } from '../../src/schema/format.ts';
import { requestSchema } from '../../src/schema/request.ts';

function drawTable(rowCount, seed, drawRow) {
  const random = new Random(seed);
  const rows = Array.from({ length: rowCount }, (_, row) => drawRow(random, row));
  const columns = Object.keys(rows[0]).map((name) => ({
    kind: 'numeric',
    name,
    values: Float64Array.from(rows, (row) => row[name]),
  }));
  return { rowCount, columns, warnings: [] };
}

const createRequest = (fields) =>
  requestSchema.parse({ treatment: 't', outcome: 'y', covariates: [], ...fields });

describe('a dose with the slope 0.1', () => {
  const estimateDose = (table, fields) =>
    estimateSections(table, createRequest({ dose: true, ...fields }));

  async function measureSlopeCoverage(drawCount, createTable, fields) {
    const covered = [];
    for (let seed = 1; seed <= drawCount; seed++) {
      const { doseResponse } = await estimateDose(createTable(seed), fields);
      covered.push(Number(covers(doseResponse.slope, 0.1)));
    }
    return mean(covered);
  }

  test('has the least-squares standard error given one indicator', async () => {
    const table = drawTable(1200, 1, (random, row) => {
      const [x, noise] = [row % 2, random.normal()];
      const t = 50 + 6 * x + 12 * random.normal();
      return { x, t, y: (0.08 + 0.04 * x) * t + noise };
    });
    const { slope } = (await estimateDose(table, { covariates: ['x'] })).doseResponse;
    const standardError = (slope.upper - slope.estimate) / 1.96;
    expect(standardError * 12 * Math.sqrt(1200)).toBeGreaterThan(0.95);
    expect(standardError * 12 * Math.sqrt(1200)).toBeLessThan(1.25);
  });

  test('is covered in 30 confounded rows', async () => {
    const createTable = (seed) =>
      drawTable(30, seed, (random) => {
        const x = random.normal();
        const t = 50 + 8 * x + 12 * random.normal();
        return { x, t, y: 0.1 * t + x + random.normal() };
      });
    expect(await measureSlopeCoverage(60, createTable, { covariates: ['x'] })).toBeGreaterThan(
      0.88,
    );
  });

  test('is covered when it is assigned to 20 clusters', async () => {
    const createTable = (seed) => {
      const source = new Random(seed, 'clusters');
      const sites = Array.from({ length: 20 }, () => [50 + 12 * source.normal(), source.normal()]);
      return drawTable(300, seed, (random, row) => {
        const [t, siteEffect] = sites[row % 20];
        return { site: row % 20, t, y: 0.1 * t + siteEffect + 0.5 * random.normal() };
      });
    };
    expect(await measureSlopeCoverage(60, createTable, { cluster: 'site' })).toBeGreaterThan(0.88);
  });

  test.each([60, 600])('leaves out two mistyped doses of %i, and says so', async (rowCount) => {
    const table = drawTable(rowCount, 1, (random, row) => {
      const dose = 50 + 12 * random.normal();
      return { t: dose * ([1000, 10][row] ?? 1), y: 0.1 * dose + random.normal() };
    });
    const { rows, contrasts } = await analyze(table, createRequest());
    expect(rows.leftOut).toMatchObject([{ code: 'outlying-dose', n: 2 }]);
    expect(Math.abs(contrasts[0].doseResponse.slope.estimate - 0.1)).toBeLessThan(0.03);
  });

  test('keeps every dose when 97% of the rows have none', async () => {
    const table = drawTable(1000, 1, (random, row) => {
      const t = row < 30 ? 1 + 99 * random.uniform() : 0;
      return { t, y: 0.1 * t + random.normal() };
    });
    expect((await analyze(table, createRequest())).rows.leftOut).toEqual([]);
  });

  test('leaves out the rows that never get a dose in the tail, where few rows are expected', async () => {
    const table = drawTable(400, 1, (random, row) => {
      const t = (row % 2 ? 100 : 60) * random.uniform();
      return { x: row % 2, t, y: 0.1 * t + random.normal() };
    });
    const { effect } = await estimateDose(table, {
      covariates: ['x'],
      control: '20',
      treated: '98',
      allow: ['one-arm-covariate'],
    });
    expect(Math.abs(effect.excludedRows - 200)).toBeLessThan(20);
  });

  test('is searched for missing-value codes when two doses are named', async () => {
    const table = drawTable(300, 1, (random, row) => ({
      t: row < 20 ? 999 : Math.round(100 * random.uniform()),
      y: random.normal(),
    }));
    await expect(estimateDose(table, { control: '20', treated: '60' })).rejects.toMatchObject({
      code: 'missing-code',
    });
  });
});

describe('an instrument', () => {
  const drawOffer = (random) => {
    const [z, hidden] = [Number(random.uniform() < 0.5), random.normal()];
    const t = Number(z && hidden > 0);
    return { z, t, y: 2 * t + hidden + random.normal() };
  };

  test('that is numeric gives each subgroup its own effect, however little it varies there', async () => {
    const table = drawTable(3000, 1, (random, row) => {
      const [x, hidden] = [row % 2, random.normal()];
      const z = (x ? 1 : 3) * random.normal();
      const t = z + hidden;
      return { x, z, t, y: (x ? 3 : 1) * t + hidden + random.normal() };
    });
    const { contrasts } = await analyze(table, createRequest({ instrument: 'z', by: ['x'] }));
    const [wide, narrow] = contrasts[0].subgroups;
    expect(Math.abs(wide.estimate - 1)).toBeLessThan(0.1);
    expect(Math.abs(narrow.estimate - 3)).toBeLessThan(0.2);
  });

  test('with missing outcomes quotes the effect on compliers in their check', async () => {
    const table = drawTable(1000, 1, (random) => {
      const row = drawOffer(random);
      return { ...row, y: random.uniform() < (row.z ? 0.05 : 0.3) ? NaN : row.y };
    });
    const { contrasts, scale } = await analyze(table, createRequest({ instrument: 'z' }));
    const [{ effect, checks }] = contrasts;
    expect(checks.missingness.verdict.message).toContain(
      formatEffect(effect.bounds.missingAtRandom, scale),
    );
  });

  test('is searched for missing-value codes', async () => {
    const table = drawTable(500, 1, (random, row) => ({
      ...drawOffer(random),
      ...(row < 20 && { z: 9 }),
    }));
    await expect(analyze(table, createRequest({ instrument: 'z' }))).rejects.toMatchObject({
      code: 'missing-code',
      message: expect.stringContaining('"z"'),
    });
  });

  test('refuses a treated amount that equals the default control of 0', async () => {
    const table = drawTable(200, 1, (random) => ({ ...drawOffer(random), t: random.normal() }));
    await expect(
      analyze(table, createRequest({ instrument: 'z', treated: '0' })),
    ).rejects.toMatchObject({ code: 'role-clash' });
  });
});
