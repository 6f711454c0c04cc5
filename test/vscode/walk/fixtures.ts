import { readFileSync } from 'node:fs';
import { launchEditor } from '../driver/launch.ts';
import { Profile } from '../driver/profile.ts';
import type { Workbench } from '../driver/workbench.ts';

export const BLOOD_PRESSURE = readFileSync('examples/blood-pressure.csv');

/** For scenarios that do not depend on the estimator. It takes under half the time of the default. */
export const FAST_ESTIMATOR = 'bayesian-gam';

/** Opens one window for the enclosing `describe`. A failed test, and the last, leave a screenshot in .vscode-test/. */
export function useWindow(
  prepare: (profile: Profile) => Parameters<typeof launchEditor>[1] | void,
  settings = {},
) {
  let workbench: Workbench;
  before(async () => {
    const profile = new Profile(settings);
    workbench = await launchEditor(profile, prepare(profile) ?? {});
  });
  afterEach(async function () {
    if (this.currentTest?.state === 'failed')
      await workbench.saveScreenshot(this.currentTest.title);
  });
  after(async function () {
    await workbench?.saveScreenshot(this.test!.parent!.title);
    await workbench?.close();
    workbench?.profile.remove();
  });
  return () => workbench;
}

/** Skips the rest of the enclosing `describe` after one of its tests fails. Mocha's `bail` counts the failures of other files too. */
export function skipAfterFailure() {
  beforeEach(function () {
    if (this.currentTest!.parent!.tests.some(({ state }) => state === 'failed')) this.skip();
  });
}
