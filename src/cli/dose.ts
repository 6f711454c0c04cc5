import { describeSlope, describeUnsupportedDoses, listKeyPoints } from '../schema/dose-wording.ts';
import { formatMean } from '../schema/effect-figures.ts';
import { formatExact } from '../schema/format.ts';
import type { Contrast, Result } from '../schema/result.ts';
import { formatParagraph, formatSection, formatTable } from './layout.ts';

export function formatDoseResponse(result: Result, contrast: Contrast): string[] {
  const { curve, doseResponse } = contrast;
  if (!curve || !doseResponse) return [];
  const { request, scale } = result;
  return formatSection('Dose–response curve', [
    ...formatParagraph(describeSlope(result, doseResponse)),
    ...formatTable(
      [
        [request.treatment, 'Mean outcome had every row got it'],
        ...listKeyPoints(contrast).map((point) => [
          formatExact(point.dose),
          formatMean(point, scale),
        ]),
      ],
      [0],
    ),
    ...formatParagraph(describeUnsupportedDoses(curve)),
  ]);
}
