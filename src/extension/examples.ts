import * as vscode from 'vscode';
import type { Choices } from './questions/question.ts';

const EXAMPLES = [
  {
    label: 'blood-pressure.csv',
    description: 'simulated',
    detail: 'Does a new drug lower blood pressure, and for whom? An observational study.',
    choices: { treatment: 'new_drug', outcome: 'sbp_change' },
  },
  {
    label: 'job-training.csv',
    description: 'simulated',
    detail: 'Does training raise earnings, when only the invited can attend? An instrument.',
    choices: { treatment: 'attended', outcome: 'earnings', instrument: 'invited' },
  },
  {
    label: 'fertiliser.csv',
    description: 'simulated',
    detail: 'How much nitrogen does a field need? A dose.',
    choices: { treatment: 'nitrogen_kg', outcome: 'yield_t', dose: true },
  },
  {
    label: 'store-rollout.csv',
    description: 'simulated',
    detail: 'Did a loyalty card raise sales, and in which stores? A panel with staggered adoption.',
    choices: { treatment: 'loyalty_card', outcome: 'sales' },
  },
  {
    label: 'heart-failure.csv',
    description: 'simulated',
    detail: 'Does a new drug prolong life, and for whom? Survival times with censoring.',
    choices: { treatment: 'new_drug', outcome: 'status' },
  },
  {
    label: 'paper-design.csv',
    description: 'simulated',
    detail: 'The design of the ICNN paper, whose true effect is 3 + 0.8 × x1².',
    choices: { treatment: 'a', outcome: 'y' },
  },
];

/** Opens a bundled example, and gives the choices to suggest for it. */
export async function openExample(
  extension: vscode.Uri,
): Promise<{ dataset: vscode.Uri; choices: Choices }> {
  const example = await vscode.window.showQuickPick(EXAMPLES, {
    title: 'Open Example',
    ignoreFocusOut: true,
    placeHolder: 'Which example? Press Enter here and at each question to take the suggestion',
  });
  if (!example) throw new vscode.CancellationError();
  const dataset = vscode.Uri.joinPath(extension, 'examples', example.label);
  await vscode.window.showTextDocument(dataset, { preview: false });
  return { dataset, choices: example.choices };
}
