import { replaceUnsafeCharacters } from '../../src/schema/safe-text.ts';
import { setAttributes, svg } from '../dom.ts';
import { readPrintTheme, type Theme } from '../theme.ts';

/** Widths in millimetres that fit one column, and the full page, of most journals. */
export const PRINT_WIDTHS = [
  { label: 'One column (85 mm)', millimetres: 85 },
  { label: 'Two columns (170 mm)', millimetres: 170 },
];

/** Sets the charts' 11-pixel text at 7 pt. */
const MILLIMETRES_PER_PIXEL = ((7 / 11) * 25.4) / 72;
/** These have the same metrics, so text keeps its measured width on any system. */
const PRINT_FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif";

export function toPixels(millimetres: number): number {
  return Math.floor(millimetres / MILLIMETRES_PER_PIXEL);
}

export function readJournalTheme(): Theme {
  return { ...readPrintTheme(), font: PRINT_FONT };
}

/** The text of an SVG file. With `millimetres`, the image has that physical width. */
export function serializeSvg(image: SVGSVGElement, title: string, millimetres?: number): string {
  const { width, height } = image.viewBox.baseVal;
  if (millimetres !== undefined)
    setAttributes(image, {
      width: `${millimetres}mm`,
      height: `${((millimetres * height) / width).toFixed(2)}mm`,
    });
  image.prepend(svg('title', {}, title));
  // XML forbids most control codes, even as character references.
  return replaceUnsafeCharacters(new XMLSerializer().serializeToString(image));
}
