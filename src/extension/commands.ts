import * as vscode from 'vscode';
import { InputError } from '../schema/errors.ts';
import type { Actions } from './actions.ts';
import { type Analyses, describeAnalysis, type ListedAnalysis } from './analyses/analyses.ts';
import { type AnalysisDocument, createRunUri } from './analyses/document.ts';
import { deleteAnalyses } from './analyses/manage.ts';
import type { Runs } from './analyses/runs.ts';
import { getActiveDataset, chooseDataset, getTabUri } from './datasets.ts';
import { isAnalysisTab, showAnalysis } from './editor/show.ts';
import { openExample } from './examples.ts';
import { runAndReportErrors } from './notify.ts';
import { escapeMarkup } from './plain-text.ts';
import type { ChoiceStore } from './questions/choice-store.ts';
import { askForRequest } from './questions/flow.ts';
import type { Choices } from './questions/question.ts';
import { chooseAnalyses, showTables } from './tables.ts';

/** A menu passes a file or an item of the view; the command palette passes nothing. */
type Target = vscode.Uri | ListedAnalysis | undefined;

interface Services {
  extensionUri: vscode.Uri;
  analyses: Analyses;
  runs: Runs;
  choiceStore: ChoiceStore;
  actions: Actions;
}

function getTargetUri(target: NonNullable<Target>): vscode.Uri {
  return target instanceof vscode.Uri ? target : createRunUri(target.id, target.fileName);
}

/** The selected items of the view, if `target` is one of them; otherwise `target` alone. */
function listTargetUris(target: NonNullable<Target>, selection: Target[] = []): vscode.Uri[] {
  const targetUri = getTargetUri(target);
  const uris = selection.filter((item) => item !== undefined).map(getTargetUri);
  return uris.some((uri) => uri.toString() === targetUri.toString()) ? uris : [targetUri];
}

function getActiveAnalysis(): vscode.Uri | undefined {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  return tab && isAnalysisTab(tab) ? getTabUri(tab) : undefined;
}

async function chooseAnalysis(analyses: Analyses, isRunning: boolean): Promise<vscode.Uri> {
  const candidates = (await analyses.list()).filter(
    ({ state }) => isRunning === (state === 'running'),
  );
  if (candidates.length === 0)
    throw new InputError(
      'no-analysis',
      isRunning
        ? 'No analysis is running.'
        : 'There is no analysis yet. Run "Estimate CATE" on a dataset, or open a .ceteris.json file.',
    );
  if (isRunning && candidates.length === 1) return getTargetUri(candidates[0]);
  const item = await vscode.window.showQuickPick(
    candidates.map((analysis) => ({
      label: escapeMarkup(analysis.name ?? analysis.title),
      description: escapeMarkup(describeAnalysis(analysis)),
      analysis,
    })),
    { placeHolder: 'Which analysis?', matchOnDescription: true },
  );
  if (!item) throw new vscode.CancellationError();
  return getTargetUri(item.analysis);
}

export function registerCommands(services: Services): vscode.Disposable[] {
  const { extensionUri, analyses, runs, choiceStore, actions } = services;

  async function runEstimate(dataset: vscode.Uri, defaults: Choices = {}): Promise<void> {
    const request = await askForRequest(dataset, choiceStore, defaults);
    await runs.start({ dataset, request });
  }

  async function resolveTarget(target: Target, fallback?: vscode.Uri): Promise<vscode.Uri> {
    return target ? getTargetUri(target) : (fallback ?? chooseAnalysis(analyses, false));
  }

  function openDocuments(uris: vscode.Uri[]): Promise<AnalysisDocument[]> {
    return Promise.all(uris.map((uri) => analyses.open(uri)));
  }

  const createCommand = (action: keyof Actions) => async (target: Target) =>
    actions[action](await analyses.open(await resolveTarget(target, getActiveAnalysis())));

  const commands: Record<string, (target: Target, selection?: Target[]) => Promise<void>> = {
    async estimate(target) {
      const dataset = target instanceof vscode.Uri ? target : getActiveDataset();
      await runEstimate(dataset ?? (await chooseDataset('Estimate CATE')));
    },
    async openExample() {
      const { dataset, choices } = await openExample(extensionUri);
      await runEstimate(dataset, choices);
    },
    open: async (target) => showAnalysis(await resolveTarget(target)),
    rerun: createCommand('rerun'),
    change: createCommand('change'),
    save: createCommand('save'),
    report: createCommand('report'),
    score: createCommand('score'),
    async showTables(target, selection) {
      const uris = target
        ? listTargetUris(target, selection)
        : await chooseAnalyses(analyses, getActiveAnalysis());
      await showTables(analyses, await openDocuments(uris));
    },
    copyCommand: createCommand('copy-command'),
    async cancel(target) {
      runs.cancel(target ? getTargetUri(target) : await chooseAnalysis(analyses, true));
    },
    rename: createCommand('rename'),
    async delete(target, selection) {
      const uris = listTargetUris(await resolveTarget(target, getActiveAnalysis()), selection);
      await deleteAnalyses(analyses, await openDocuments(uris));
    },
  };
  return Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`ceteris.${name}`, (target: Target, selection?: unknown) =>
      runAndReportErrors(() => command(target, Array.isArray(selection) ? selection : undefined)),
    ),
  );
}
