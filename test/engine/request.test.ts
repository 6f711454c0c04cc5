import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addRequestFlags } from '../../src/cli/request-flags.ts';
import { findDesign } from '../../src/engine/designs/registry.ts';
import { formatPatchFlags } from '../../src/schema/command-line.ts';
import { applyPatch, requestSchema } from '../../src/schema/request.ts';
import { ROLE_ENTRIES } from '../../src/schema/roles.ts';

const request = requestSchema.parse({
  treatment: 'drug',
  outcome: 'score',
  covariates: ['age', 'site', 'visit'],
  categorical: ['site'],
  moderators: ['site'],
  allow: ['first'],
  settings: { compare: 'true' },
});

test('a patch adds to lists and settings, and replaces single values', () => {
  const set = { allow: ['second'], settings: { ensemble: '2' }, seed: 4, cluster: 'site' };
  expect(applyPatch(request, { set })).toEqual({
    ...request,
    ...set,
    allow: ['first', 'second'],
    settings: { compare: 'true', ensemble: '2' },
  });
  expect(formatPatchFlags({ set, exclude: ['a b', 'c'] }, 'posix')).toBe(
    "--cluster site --allow second --seed 4 --set ensemble=2 --exclude 'a b,c'",
  );
});

test('an excluded covariate leaves every list of covariates', () => {
  expect(applyPatch(request, { exclude: ['site'] })).toMatchObject({
    covariates: ['age', 'visit'],
    categorical: [],
    moderators: undefined,
  });
});

test.each(ROLE_ENTRIES.map(([name]) => name))('the role %s has a flag and a design', (role) => {
  expect(addRequestFlags(new Command()).helpInformation()).toContain(`--${role} <COL`);
  expect(findDesign({ ...request, [role]: 'column' }).roles).toContain(role);
});
