import type { Child } from '../dom.ts';
import type { ViewContext, TabId } from '../view-context.ts';
import { renderChecksView } from './checks.ts';
import { renderDecideView } from './decide.ts';
import { renderPartitionView } from './partition.ts';
import { renderScoresView } from './scores.ts';
import { renderParticipants, renderProjection } from './subgroups.ts';
import { renderSummaryView } from './summary.ts';

export interface View {
  id: TabId;
  title: string;
  render: (context: ViewContext) => Child;
  /** The part of a running analysis that decides this view, once there is one. */
  getInputs?: (context: ViewContext) => unknown;
}

export const VIEWS: View[] = [
  { id: 'summary', title: 'Summary', render: renderSummaryView },
  {
    id: 'scores',
    title: 'Score functions',
    render: (context) => [renderScoresView(context), renderProjection(context)],
  },
  {
    id: 'partition',
    title: 'Partition',
    render: renderPartitionView,
    getInputs: ({ contrast }) => contrast.tree,
  },
  {
    id: 'checks',
    title: 'Checks',
    render: (context) => [renderChecksView(context), renderParticipants(context)],
  },
  { id: 'decide', title: 'Decide', render: renderDecideView },
];
