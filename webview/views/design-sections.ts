import type { Child } from '../dom.ts';
import type { ViewContext } from '../view-context.ts';
import { renderAdoptionSection } from './adoption.ts';
import { renderDoseResponse } from './dose.ts';
import { renderCompliance } from './instrument.ts';
import { renderRisks } from './survival.ts';

/** What a design or an outcome kind shows under the Summary's answer. Each renders nothing without its fields. */
const SECTIONS: ((context: ViewContext) => Child)[] = [
  renderCompliance,
  renderDoseResponse,
  renderAdoptionSection,
  renderRisks,
];

export function renderDesignSections(context: ViewContext): Child {
  return SECTIONS.map((render) => render(context));
}
