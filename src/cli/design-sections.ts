import type { Contrast, Result } from '../schema/result.ts';
import { formatAdoptionSections } from './adoption.ts';
import { formatDoseResponse } from './dose.ts';
import { formatCompliance } from './instrument.ts';
import { formatRisks } from './survival.ts';

/** What a design or an outcome kind prints after the estimates. Each gives no lines without its fields. */
const SECTIONS: ((result: Result, contrast: Contrast) => string[])[] = [
  formatCompliance,
  formatDoseResponse,
  formatAdoptionSections,
  formatRisks,
];

export function formatDesignSections(result: Result, contrast: Contrast): string[] {
  return SECTIONS.flatMap((format) => format(result, contrast));
}
