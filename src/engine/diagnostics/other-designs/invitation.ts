// One-sided non-compliance: the treatment is uptake, and another column says who could take it up.
import type { Warning } from '../../../schema/diagnostic.ts';
import { listRoleColumns } from '../../../schema/roles.ts';
import { normalizeName } from '../../data/column-kind.ts';
import { selectColumnRows } from '../../data/levels.ts';
import { findColumn, quote } from '../../data/names.ts';
import type { TableDetector } from '../detector.ts';
import { type Indicator, toIndicator } from './indicator.ts';

const CODE = 'one-sided-uptake';
const INVITATION_NAME =
  /(^| )(invit\w*|offer\w*|elig\w*|assign\w*|allocat\w*|random\w*|lottery|encourag\w*|voucher|instrument|itt|arm|z)( |$)/;
/** Characteristics that rule a treatment out without being an invitation. */
const CHARACTERISTIC_NAME =
  /(^| )(sex|gender|male|female|wom[ae]n|m[ae]n|pregnan\w*|adult|child|contraindicat\w*|allerg\w*|disease|failure|history|diabet\w*|kidney|renal|region|site|rural|urban|post|after|period)( |$)/;
/** The share of the rows that must be uninvited. A smaller group is excluded as a lack of overlap. */
const MIN_UNINVITED_SHARE = { named: 0.05, unnamed: 0.3 };
/** A pattern is significant if its null probability, over all columns, is below e⁻⁹. */
const MIN_LOG_EVIDENCE = 9;
/** With a telling name, this fraction of the invited rows' uptake may occur among the uninvited. */
const MAX_CROSSOVER_RATIO = 0.05;

/** The level of `candidate` without uptake, if the other level has both arms. */
function findUninvitedLevel(
  candidate: Indicator,
  uptake: Indicator,
  isNamed: boolean,
  columnCount: number,
): number | undefined {
  const [sizes, takers] = [
    [0, 0],
    [0, 0],
  ];
  candidate.codes.forEach((code, row) => {
    if (code < 0 || uptake.codes[row] < 0) return;
    sizes[code]++;
    takers[code] += uptake.codes[row];
  });
  const rowCount = sizes[0] + sizes[1];
  const uptakeRate = (takers[0] + takers[1]) / rowCount;
  // Without a name, "yes" never means uninvited: that is a contraindication.
  return (isNamed ? [0, 1] : [0]).find((level) => {
    const [rate, invitedRate] = [level, 1 - level].map((side) => takers[side] / sizes[side]);
    return (
      rate <= (isNamed ? MAX_CROSSOVER_RATIO * invitedRate : 0) &&
      invitedRate < 1 &&
      sizes[level] >= MIN_UNINVITED_SHARE[isNamed ? 'named' : 'unnamed'] * rowCount &&
      -sizes[level] * Math.log1p(-uptakeRate) > MIN_LOG_EVIDENCE + Math.log(columnCount)
    );
  });
}

function describeInvitation(
  invitation: string,
  uptake: string,
  [control, treated]: string[],
): Warning {
  return {
    code: CODE,
    severity: 'blocking',
    columns: [invitation, uptake],
    message: `${quote(uptake)} looks like uptake that only rows with ${quote(invitation)} = ${quote(treated)} could have. Those who take up an offer differ from those who decline it. The effect of uptake needs the offer as an instrument.`,
    remedies: [
      {
        label: `Use ${invitation} as the instrument (the effect on compliers)`,
        patch: { set: { instrument: invitation }, exclude: [invitation] },
      },
      {
        label: `Estimate the effect of ${invitation} (intention to treat)`,
        patch: { set: { treatment: invitation, control, treated }, exclude: [invitation, uptake] },
      },
      { label: 'The covariates explain who was treated', patch: { set: { allow: [CODE] } } },
    ],
  };
}

export const invitationDetector: TableDetector = {
  detect({ table, request, treatment, sampleRows, findings }) {
    // In a panel, the units that never adopt are the comparison group.
    if (findings.some(({ code }) => code === 'panel-data')) return [];
    const uptake = toIndicator(selectColumnRows(treatment, sampleRows), request.control);
    const isAssignment = INVITATION_NAME.test(normalizeName(treatment.name));
    if (!uptake || isAssignment || request.propensity !== undefined) return [];
    const roleColumns = listRoleColumns(request).map(([, name]) => findColumn(table, name));
    const matches = table.columns.flatMap((column) => {
      const words = normalizeName(column.name);
      const isNamed = INVITATION_NAME.test(words);
      if (column.fault || roleColumns.includes(column)) return [];
      if (!isNamed && CHARACTERISTIC_NAME.test(words)) return [];
      const candidate = toIndicator(selectColumnRows(column, sampleRows));
      const level =
        candidate && findUninvitedLevel(candidate, uptake, isNamed, table.columns.length);
      if (level === undefined) return [];
      const labels = level === 0 ? candidate!.labels : candidate!.labels.toReversed();
      return { isNamed, warning: describeInvitation(column.name, treatment.name, labels) };
    });
    const finding = matches.find(({ isNamed }) => isNamed) ?? matches[0];
    return finding ? [finding.warning] : [];
  },
};
