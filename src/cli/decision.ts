// The advice on whom to treat: its flags, and its lines for a terminal.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Decision, listDecisions } from '../engine/scoring.ts';
import { type DoseDecision, listDoseDecisions } from '../schema/dose-wording.ts';
import { formatEffect } from '../schema/format.ts';
import type { DecisionInputs } from '../schema/report.ts';
import type { Result } from '../schema/result.ts';
import { formatParagraph, formatSection, formatTable } from './layout.ts';

function parseCost(text: string): number {
  if (text.trim() !== '' && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Expected a number, such as 2.5.');
}

/** As a percentage. A bare number is a share, so that neither 0.5 nor 50 is misread. */
function parseBudget(text: string): number {
  const percentage = text.endsWith('%') ? Number(text.slice(0, -1)) : 100 * Number(text);
  if (percentage > 0 && percentage <= 100) return Number(percentage.toPrecision(12));
  throw new InvalidArgumentError('Expected a share of the rows, such as 20% or 0.2.');
}

export function addDecisionFlags(command: Command): Command {
  return command
    .optionsGroup('Whom to treat:')
    .addOption(
      new Option('--better <DIRECTION>', 'which outcome is better').choices(['higher', 'lower']),
    )
    .option(
      '--cost <NUMBER>',
      'the cost of one treatment or unit of dose, in the unit of the effect',
      parseCost,
    )
    .option('--budget <SHARE>', 'the most rows that can be treated, such as 20%', parseBudget);
}

/** The advice among all arms; undefined unless a flag asks for it. */
export function listRequestedDecisions(
  result: Result,
  inputs: DecisionInputs,
): Decision[] | DoseDecision[] | undefined {
  const isRequested = (inputs.better ?? inputs.cost ?? inputs.budget) !== undefined;
  if (!isRequested) return undefined;
  return result.contrasts[0].doseResponse
    ? listDoseDecisions(result, inputs)
    : listDecisions(result, inputs);
}

export function formatDecisionSection(result: Result, inputs: DecisionInputs): string[] {
  const decisions = listRequestedDecisions(result, inputs);
  if (!decisions) return [];
  const formatGains = ({ rule, choice, gains }: Decision): string[] => [
    ...formatParagraph(choice === 'rule' ? undefined : rule && `The best rule tried: ${rule}.`),
    ...formatTable(gains.map((gain) => [`  ${gain.label}`, formatEffect(gain, result.scale)])),
  ];
  const lines = decisions.flatMap((decision) => [
    ...formatParagraph(`${decision.premise}: ${decision.title} ${decision.detail}`),
    ...('gains' in decision ? formatGains(decision) : []),
  ]);
  return formatSection(
    result.design === 'dose' ? 'The best dose' : 'Whom to treat, with the gain per row',
    lines.length > 0
      ? lines
      : ['This analysis has no rule: it has too few rows, or is a fit alone.'],
  );
}
