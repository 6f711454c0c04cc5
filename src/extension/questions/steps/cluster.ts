import { formatCount } from '../../../schema/format.ts';
import { listAssignedColumns } from '../choices.ts';
import { createPick, type Step } from '../question.ts';

/** Rows that share an identifier are not independent, and intervals that assume so are too narrow. */
export const clusterStep: Step = {
  label: 'Repeated identifier',
  fields: ['cluster'],
  ask({ choices, getProfile }) {
    const assignedNames = listAssignedColumns({ ...choices, cluster: undefined });
    const identifiers = getProfile().columns.filter(
      ({ name, repeatedIdentifier }) => repeatedIdentifier && !assignedNames.includes(name),
    );
    const hasOtherCluster =
      choices.cluster !== undefined && identifiers.every(({ name }) => name !== choices.cluster);
    if (identifiers.length === 0 || hasOtherCluster) return undefined;
    return createPick<string | undefined>({
      placeholder: 'Cluster: an identifier repeats. Do rows that share it belong together?',
      rows: [
        ...identifiers.map(({ name, distinct }) => ({
          label: name,
          description: `Yes: make it the cluster (${formatCount(distinct)} groups)`,
          picked: name === choices.cluster,
          value: name,
        })),
        {
          label: 'Decide from the data',
          description: 'Cluster only if the rows prove dependent',
          picked: 'cluster' in choices && choices.cluster === undefined,
          value: undefined,
        },
      ],
      accept: (cluster) => ({ cluster }),
    });
  },
};
