import { describeReleaseChange } from '../jobs/release.ts';
import { InputError } from '../schema/errors.ts';
import type { PanelAction } from '../schema/panel-messages.ts';
import type { Analyses } from './analyses/analyses.ts';
import type { AnalysisDocument, Plan } from './analyses/document.ts';
import { deleteAnalyses, renameAnalysis } from './analyses/manage.ts';
import type { Runs } from './analyses/runs.ts';
import { copyCommand } from './copy-command.ts';
import { browseForDataset, exists, getFileName } from './datasets.ts';
import { saveReport, saveResult, saveRows, saveScores } from './exports.ts';
import { notify } from './notify.ts';
import type { ChoiceStore } from './questions/choice-store.ts';
import { askForChanges } from './questions/flow.ts';
import { showTables } from './tables.ts';

/** What can be done with an analysis, from its panel, from the view or from the command palette. */
export type Actions = Record<
  Exclude<PanelAction, 'methods'>,
  (document: AnalysisDocument) => void | Promise<void>
>;

function getPlan({ plan, status }: AnalysisDocument): Plan {
  if (plan) return plan;
  throw new InputError('no-plan', status.kind === 'failed' ? status.message : 'Nothing was run.');
}

/** The analysis's plan, after asking where its dataset is if that has gone. */
async function locatePlan(document: AnalysisDocument): Promise<Plan> {
  const plan = getPlan(document);
  if (await exists(plan.dataset)) return plan;
  return { ...plan, dataset: await browseForDataset(`Where is ${getFileName(plan.dataset)} now?`) };
}

export function createActions(analyses: Analyses, runs: Runs, choiceStore: ChoiceStore): Actions {
  return {
    cancel: ({ uri }) => runs.cancel(uri),
    save: saveResult,
    report: saveReport,
    tables: (document) => showTables(analyses, [document]),
    score: saveScores,
    rows: async (document) => saveRows(document, (await locatePlan(document)).dataset),
    'copy-command': async (document) => copyCommand(await locatePlan(document), document.result),
    rename: (document) => renameAnalysis(analyses, document),
    delete: (document) => deleteAnalyses(analyses, [document]),
    resolve: (document) => runs.resolveDiagnostics(document),
    async rerun(document) {
      const plan = await locatePlan(document);
      const releaseChange = document.result && describeReleaseChange(document.result);
      if (releaseChange) notify('Information', releaseChange);
      await runs.start(plan, document);
    },
    async compare(document) {
      const { dataset, request } = await locatePlan(document);
      const settings = { ...request.settings, compare: 'true' };
      await runs.start({ dataset, request: { ...request, settings, fitOnly: false } });
    },
    async robustness(document) {
      const { dataset, request } = await locatePlan(document);
      const plan = { dataset, request: { ...request, robustness: true, fitOnly: false } };
      await runs.start(plan, document);
    },
    async change(document) {
      const { dataset, request } = await locatePlan(document);
      const plan = { dataset, request: await askForChanges(dataset, choiceStore, request) };
      await runs.start(plan, document);
    },
  };
}
