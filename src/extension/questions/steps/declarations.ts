// The options that say how to read particular values of a column, each entry as COL=A,B.
import Papa from 'papaparse';
import { formatDeclaration, parseDeclaration } from '../../../schema/declaration.ts';
import { listAssignedColumns } from '../choices.ts';
import { type Choices, createPick, type Question, type Step } from '../question.ts';

function createDeclarationStep(
  field: 'missing' | 'keepLevels',
  text: { label: string; question: string; examples: string },
): Step {
  const toChanges = (entries: string[]): Choices => ({
    [field]: entries.length > 0 ? entries : undefined,
  });
  return {
    label: text.label,
    fields: [field],
    mapColumns: (choices, mapName) =>
      toChanges(
        (choices[field] ?? []).map(parseDeclaration).flatMap(({ column, labels }) => {
          const name = mapName(column);
          return name === undefined ? [] : formatDeclaration(name, labels);
        }),
      ),
    ask({ choices }) {
      const entries = choices[field] ?? [];
      const declarations = entries.map(parseDeclaration);
      const formatLabels = (name: string): string =>
        Papa.unparse([
          declarations.flatMap(({ column, labels }) => (column === name ? labels : [])),
        ]);
      const createInput = (name: string): Question => ({
        kind: 'input',
        prompt: `The values of ${name}, separated by commas, such as ${text.examples}. Leave it empty for none.`,
        value: formatLabels(name),
        accept(input) {
          const { data, errors } = Papa.parse<string[]>(input, { delimiter: ',' });
          if (errors.length > 0) return 'A quotation mark is not closed.';
          const labels = data.flat().flatMap((label) => label.trim() || []);
          const otherEntries = entries.filter((_, index) => declarations[index].column !== name);
          return toChanges(
            labels.length > 0 ? [...otherEntries, formatDeclaration(name, labels)] : otherEntries,
          );
        },
      });
      const names = new Set([
        ...listAssignedColumns(choices),
        ...(choices.covariates ?? []),
        ...declarations.map(({ column }) => column),
      ]);
      return createPick({
        placeholder: `${text.label}: ${text.question}`,
        rows: [...names].map((name) => ({
          label: name,
          description: formatLabels(name),
          value: name,
        })),
        accept: createInput,
      });
    },
  };
}

export const missingCodesStep = createDeclarationStep('missing', {
  label: 'Missing-value codes',
  question: 'which column has values that mean "no answer"?',
  examples: '77, 99',
});

export const keptLevelsStep = createDeclarationStep('keepLevels', {
  label: 'Levels that look missing',
  question: 'in which column is a text such as NA a real level?',
  examples: 'NA, None',
});
