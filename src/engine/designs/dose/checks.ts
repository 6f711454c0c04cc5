import type { SensitivityResult, TableResult } from '../../../schema/checks.ts';
import type { Verdict } from '../../../schema/common.ts';
import { isSupportedDose } from '../../../schema/dose.ts';
import { describeUnsupportedDoses, listKeyPoints } from '../../../schema/dose-wording.ts';
import { formatExact, formatShare } from '../../../schema/format.ts';
import { type Check, restrictCheck } from '../../checks.ts';
import { heterogeneityCheck } from '../../effects/heterogeneity/index.ts';
import { indicesWhere } from '../../numeric/arrays.ts';
import { balanceCheck } from '../adjusted/checks/balance.ts';
import {
  missingnessCheck,
  NO_HARMFUL_GAPS,
  tabulateMissingness,
} from '../adjusted/checks/missingness.ts';
import { describeExclusion } from '../adjusted/checks/overlap.ts';
import {
  assessSensitivity,
  sensitivityCheck,
  type SensitivityInput,
} from '../adjusted/checks/sensitivity.ts';
import { residualizeShape } from './dose-model.ts';
import type { DoseEstimate } from './estimation.ts';

function getSupportVerdict({ sections }: DoseEstimate): Verdict {
  const [effect, curve] = [sections.effect!, sections.curve!];
  const unsupported = describeUnsupportedDoses(curve) ?? '';
  if (effect.excludedRows > 0) {
    const status = effect.excludedRows > effect.rows ? 'fail' : 'caution';
    return {
      status,
      message:
        `${describeExclusion(effect)} Doses nearer to each other can be compared in more rows. ${unsupported}`.trim(),
    };
  }
  if (curve.every(isSupportedDose))
    return {
      status: 'pass',
      message: 'At every dose on the curve, rows of all kinds got both less and more.',
    };
  const { control, treated } = sections.doseResponse!;
  const isHeadlineSupported = curve
    .filter(({ dose }) => dose === control || dose === treated)
    .every(isSupportedDose);
  return isHeadlineSupported
    ? { status: 'info', message: `The two doses of the answer can be compared. ${unsupported}` }
    : { status: 'caution', message: `The answer leans on the outcome model. ${unsupported}` };
}

const supportCheck: Check<DoseEstimate, TableResult> = {
  id: 'overlap',
  title: 'Overlap',
  question: 'Can rows be compared at these doses?',
  passedSummary: 'Rows can be compared at every dose on the curve.',
  run: (estimate) => ({
    verdict: getSupportVerdict(estimate),
    chart: 'table',
    caption: 'The rows that have counterparts around each dose',
    header: [estimate.request.treatment, 'Share of rows'],
    rows: listKeyPoints(estimate.sections).map(({ dose, supportedShare }) => [
      formatExact(dose),
      formatShare(supportedShare),
    ]),
  }),
};

/** The balance of the weights that the two doses' means put on the rows (Chattopadhyay and Zubizarreta 2023). */
const doseBalanceCheck: Check<DoseEstimate> = {
  ...balanceCheck,
  question: 'Does adjustment make the rows at the two doses alike?',
  passedSummary: 'Adjustment makes the rows at the two doses alike.',
  run({ study, means, tree, leafOfRow }, context) {
    const parts = {
      control: { weights: means.control.rowWeights },
      treated: { weights: means.treated.rowWeights },
    };
    return balanceCheck.run(
      { study: study.whole, contrast: 0, tree, leafOfRow, headline: { parts } },
      context,
    );
  },
};

const doseSensitivityCheck: Check<DoseEstimate, SensitivityResult> = {
  ...sensitivityCheck,
  run({ study, request, sections, means, target, model, outcomeResiduals }, { seed }) {
    const { whole, dose } = study;
    if (whole.isRandomised) return undefined;
    const { line } = model.basis;
    const { residuals } = residualizeShape({ study, ...model }, line);
    const input: SensitivityInput = {
      study: whole,
      request,
      effect: sections.effect!,
      rows: indicesWhere(dose.length, (row) => target[row] * model.weights[row] > 0),
      getRowWeight: (row) => means.treated.rowWeights[row] - means.control.rowWeights[row],
      getTreatment: (row) => line(dose[row]),
      getTreatmentResidual: (row) => residuals[row],
      getOutcomeResidual: (row) => outcomeResiduals[row],
    };
    return assessSensitivity(input, seed);
  },
};

const doseMissingnessCheck: Check<DoseEstimate, TableResult> = {
  ...missingnessCheck,
  run({ study: { missingness }, request }) {
    if (!missingness) return undefined;
    const [outcome, confounder] = (['outcome', 'confounder'] as const).map((role) =>
      missingness.columns.some((column) => column.role === role),
    );
    const verdict: Verdict =
      outcome || confounder
        ? {
            status: 'info',
            message:
              'The estimate assumes that the covariates and the dose explain which values are missing (missing at random).',
          }
        : NO_HARMFUL_GAPS;
    return { verdict, ...tabulateMissingness(missingness, [0, 1], request.treatment) };
  },
};

export const doseChecks: Check<DoseEstimate>[] = [
  supportCheck,
  ...[doseBalanceCheck, heterogeneityCheck].map((check) =>
    restrictCheck<DoseEstimate>(check, ({ problem }) => problem.x.features.length > 0),
  ),
  doseSensitivityCheck,
  doseMissingnessCheck,
];
