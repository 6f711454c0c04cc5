import {
  describeCompliers,
  describeOffer,
  listComplianceFacts,
} from '../../src/schema/instrument-wording.ts';
import { compliersTable } from '../../src/schema/tables/compliers.ts';
import {
  renderColumns,
  renderFacts,
  renderParagraph,
  renderSection,
} from '../components/blocks.ts';
import { renderResultTable } from '../components/result-table.ts';
import type { Child } from '../dom.ts';
import type { ViewContext } from '../view-context.ts';

export function renderCompliance(context: ViewContext): Child {
  const {
    result,
    contrast: { compliance },
  } = context;
  if (!compliance) return undefined;
  const compliers = describeCompliers(compliance);
  return renderColumns(
    renderSection(
      'What does the instrument do?',
      renderParagraph(describeOffer(compliance)),
      renderFacts(listComplianceFacts(result, compliance)),
    ),
    compliers &&
      renderSection(
        'Who are the compliers?',
        renderParagraph(compliers),
        renderResultTable(compliersTable.createTable(result)!),
      ),
  );
}
