import { explainProfile, type Explanation } from '../../src/engine/scoring.ts';
import { formatEffect } from '../../src/schema/format.ts';
import { FIRST_RELEASE } from '../../src/schema/result.ts';
import { describeTreatment, formatRowCount } from '../../src/schema/wording.ts';
import { createWaterfallChart } from '../charts/waterfall.ts';
import { setChildren, html, type Child } from '../dom.ts';
import {
  renderPlaceholder,
  renderAside,
  renderColumns,
  renderInstruction,
  renderNotice,
  renderParagraph,
  renderSection,
} from '../components/blocks.ts';
import { renderFigure } from '../components/figure.ts';
import type { ViewContext } from '../view-context.ts';
import { NOT_COMPARABLE, getRule } from '../tree/text.ts';
import { isHeterogeneous, getHeterogeneityCaveat } from '../text/evidence.ts';
import { renderBigNumber } from '../components/big-number.ts';
import { getUnits } from '../text/names.ts';
import { renderProfileForm, getInitialProfile } from './profile.ts';

const TITLE = 'What if: the effect for one profile';

function renderSupport({ leaf, supported }: Explanation): Child {
  const leafDescription =
    leaf?.path &&
    `It falls in the leaf “${getRule(leaf)}” (${formatRowCount(leaf.n)}${leaf.excluded ? `, ${NOT_COMPARABLE.toLowerCase()}` : ''}).`;
  return [
    leafDescription && renderAside(leafDescription),
    !supported &&
      renderNotice(
        'caution',
        'This is an extrapolation: the data hold no comparable treated and control rows like this profile, or one of its values is outside what was seen. Do not act on it.',
      ),
  ];
}

/** @param renderDetail Shows more of the profile, above the parts of its effect. */
export function renderWhatIf(
  context: ViewContext,
  renderDetail?: (explanation: Explanation) => Child,
): HTMLElement {
  const { result, contrast, contrastIndex } = context;
  if (!result.model && result.version === FIRST_RELEASE)
    return renderSection(
      TITLE,
      renderNotice(
        'info',
        `Left out: a model saved by Ceteris ${FIRST_RELEASE} holds values of single rows. Rerun the analysis for a report with What if.`,
      ),
    );
  if (!result.model || result.features.length === 0)
    return renderSection(TITLE, renderPlaceholder(context, 'What-if'));
  const units = getUnits(result);
  const hasHeterogeneity = isHeterogeneous(contrast);
  const average = contrast.effect ? `, ${formatEffect(contrast.effect, units.scale)}` : '';
  const caveat = getHeterogeneityCaveat(
    contrast,
    `For any ${contrast.effect?.excludedRows ? 'comparable ' : ''}profile, go by the average effect${average}.`,
  );
  const profile = getInitialProfile(context);
  const answer = html('div', { class: 'what-if-effect', role: 'status' });
  const chart = html('div');

  function updateEffect(): void {
    try {
      const explanation = explainProfile(result, contrastIndex, profile);
      setChildren(
        answer,
        renderBigNumber(
          `Effect ${contrast.doseResponse ? `of ${describeTreatment(result, contrast)} ` : ''}on ${result.outcome.quantity} for ${contrast.compliance ? 'compliers with ' : ''}this profile`,
          explanation.effect,
          units.scale,
          caveat === undefined && explanation.supported,
        ),
      );
      setChildren(
        chart,
        renderSupport(explanation),
        renderDetail?.(explanation),
        contrast.scores &&
          renderFigure(context, createWaterfallChart(explanation, units, hasHeterogeneity)),
      );
    } catch (error) {
      console.error(error);
      setChildren(
        answer,
        renderNotice('fail', 'The model in this result could not be read. Run the analysis again.'),
      );
    }
  }

  updateEffect();
  return renderSection(
    TITLE,
    caveat && renderNotice('caution', caveat),
    renderColumns(
      html(
        'div',
        {},
        context.medium === 'report' && context.state.profile?.length
          ? renderParagraph('The profile is the one that the author entered.')
          : renderInstruction(
              'The profile starts at each covariate’s median or commonest level. Empty a box to make the value missing.',
            ),
        renderProfileForm(context, profile, updateEffect),
      ),
      html('div', {}, answer, chart),
    ),
  );
}
