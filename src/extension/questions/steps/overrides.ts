import type { Step } from '../question.ts';

export const overridesStep: Step = {
  label: 'Overridden diagnostics',
  fields: ['allow'],
  dependsOn: ['treatment', 'outcome'],
  describe: ({ choices }) => choices.allow?.join(', '),
  ask: ({ choices: { allow } }) =>
    allow && {
      kind: 'multi-pick',
      placeholder: 'Overrides: tick those to use. The others are asked again',
      rows: allow.map((code) => ({ label: code, picked: true, value: code })),
      accept: (codes) => ({ allow: codes.length > 0 ? codes : undefined }),
    },
};
