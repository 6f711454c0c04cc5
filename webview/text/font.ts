export const LINE_HEIGHT = 13;

/** A break may follow a space, an underscore or a slash, a hyphen between letters, or an ideograph, but not a date before its time. */
const BREAK_OPPORTUNITY =
  /(?<=[^=≠<>≤≥] |[_/]|\p{L}-(?=\p{L})|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])(?! |\d\d:\d\d)/u;
const FIRST_OPERATOR = / (?=[=≠] )/;

const graphemes = new Intl.Segmenter();
let measuringContext: OffscreenCanvasRenderingContext2D | undefined;

/** Measures and wraps text that is drawn on a canvas or in SVG, where the browser does neither. */
export class Font {
  readonly css: string;
  readonly size: number;
  readonly weight: number;

  constructor(family: string, size = 11, weight = 400) {
    this.css = `${weight} ${size}px ${family}`;
    this.size = size;
    this.weight = weight;
  }

  /** The width of the widest of `lines`, in pixels. */
  measure(...lines: string[]): number {
    const context = (measuringContext ??= new OffscreenCanvas(1, 1).getContext('2d')!);
    context.font = this.css;
    return Math.max(0, ...lines.map((line) => context.measureText(line).width));
  }

  /** The width below which `wrap` has to break inside a word. */
  measureLongestWord(text: string): number {
    return this.measure(...text.split(BREAK_OPPORTUNITY).map((word) => word.trim()));
  }

  /** All of `text` in lines of at most `maxWidth`. An operator stays with its value, and a number stays whole. */
  wrap(text: string, maxWidth: number): string[] {
    const normalized = text.replace(/\s+/g, ' ');
    const lines = this.fillLines(normalized, maxWidth);
    // "name = level" reads best with the level on its own line, if that adds no line.
    const byPart = normalized
      .split(FIRST_OPERATOR)
      .flatMap((part) => this.fillLines(part, maxWidth));
    return byPart.length <= lines.length ? byPart : lines;
  }

  private fillLines(text: string, maxWidth: number): string[] {
    if (this.measure(text) <= maxWidth) return text ? [text] : [];
    const pieces = text.split(BREAK_OPPORTUNITY).flatMap((word) => {
      const isNumber = /^[^\p{L}]{1,26}$/u.test(word);
      if (isNumber || this.measure(word.trim()) <= maxWidth) return word;
      return Array.from(graphemes.segment(word), ({ segment }) => segment);
    });
    const lines: string[] = [];
    for (const piece of pieces) {
      if (lines.length > 0 && this.measure((lines.at(-1) + piece).trim()) <= maxWidth)
        lines[lines.length - 1] += piece;
      else lines.push(piece);
    }
    return lines.map((line) => line.trim());
  }
}

/** Draws `lines` downward from `top`, with the context's alignment and colour. */
export function drawLines(
  context: CanvasRenderingContext2D,
  font: Font,
  lines: string[],
  x: number,
  top: number,
): void {
  context.font = font.css;
  context.textBaseline = 'middle';
  const lineHeight = (LINE_HEIGHT * font.size) / 11;
  lines.forEach((line, index) => context.fillText(line, x, top + (index + 0.5) * lineHeight));
}
