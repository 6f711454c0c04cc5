import { vi } from 'vitest';

export const CHARACTER_WIDTH = 6;

/** Node has no canvas, so text is measured as if every character had the same width. */
export function useFixedWidthFont(): void {
  const context = { measureText: (text: string) => ({ width: CHARACTER_WIDTH * text.length }) };
  vi.stubGlobal(
    'OffscreenCanvas',
    class {
      getContext = () => context;
    },
  );
}
