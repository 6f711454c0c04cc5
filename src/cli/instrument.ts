import {
  describeCompliers,
  describeOffer,
  listComplianceFacts,
} from '../schema/instrument-wording.ts';
import type { Contrast, Result } from '../schema/result.ts';
import { formatParagraph, formatSection, formatTable } from './layout.ts';

export function formatCompliance(result: Result, { compliance }: Contrast): string[] {
  if (!compliance) return [];
  return formatSection('Instrument', [
    ...formatParagraph(describeOffer(compliance)),
    ...formatTable(listComplianceFacts(result, compliance)),
    ...formatParagraph(describeCompliers(compliance)),
  ]);
}
