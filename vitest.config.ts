import { defineConfig } from 'vitest/config';

const timeouts = { testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/reference/**', 'test/vscode/**', 'test/browser/**'],
          ...timeouts,
        },
      },
      { test: { name: 'reference', include: ['test/reference/**/*.test.ts'], ...timeouts } },
      { test: { name: 'browser', include: ['test/browser/**/*.test.ts'], ...timeouts } },
    ],
  },
});
