import { join } from 'node:path';
import { expect, it } from 'vitest';
import { getHistoryDirectory } from '../../src/extension/analyses/history.ts';

it.each([
  ['workspaceStorage/4f2a', 'workspaceStorage/4f2a'],
  ['workspaceStorage/4f2a-1', 'workspaceStorage/4f2a'],
  ['workspaceStorage/-4f2a-2', 'workspaceStorage/-4f2a'],
  ['workspaceStorage/-7', 'workspaceStorage/-7'],
  ['user-1/globalStorage', 'user-1/globalStorage'],
])('the history for the storage %s is in %s', (storage, expected) => {
  expect(getHistoryDirectory(join(storage, 'ceteris.ceteris'))).toBe(
    join(expected, 'ceteris.ceteris', 'analyses'),
  );
});
