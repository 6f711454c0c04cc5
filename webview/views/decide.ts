import type { Explanation } from '../../src/engine/scoring.ts';
import { listDoseChanges } from '../../src/schema/dose-choice.ts';
import { createProfileCurveChart } from '../charts/dose.ts';
import { renderFigure } from '../components/figure.ts';
import { createBestDose } from '../decide/best-dose.ts';
import { renderWhatIf } from '../decide/what-if.ts';
import { renderWhomToTreat } from '../decide/whom-to-treat.ts';
import type { Child } from '../dom.ts';
import { isHeterogeneous } from '../text/evidence.ts';
import type { ViewContext } from '../view-context.ts';
import { getDoseContext } from './dose.ts';

export function renderDecideView(context: ViewContext): Child {
  const dose = getDoseContext(context);
  if (!dose) return [renderWhatIf(context), renderWhomToTreat(context)];
  const { contrast } = context;
  const bestDose = createBestDose(context, dose);
  const renderProfileCurve = ({ effect, supported }: Explanation): Child => {
    bestDose.setProfileEffect(supported && isHeterogeneous(contrast) ? effect : undefined);
    const [own, average] = [effect, undefined].map((row) => listDoseChanges(contrast, row));
    return renderFigure(context, createProfileCurveChart(dose, own, average));
  };
  return [renderWhatIf(context, renderProfileCurve), bestDose.element];
}
