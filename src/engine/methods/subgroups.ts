import type { Analysis } from '../../schema/result.ts';
import { formatList } from '../../schema/wording.ts';
import { type Cite, REFERENCES, type Sentence } from './references.ts';

export function describeSubgroups({ request, contrasts }: Analysis, cite: Cite): Sentence[] {
  const [{ subgroupTests, projection }] = contrasts;
  return [
    !!request.where?.length &&
      `The analysis was restricted to rows with ${formatList(request.where)}.`,
    subgroupTests &&
      `Effects in subgroups by ${formatList(subgroupTests.map(({ column }) => column))} were estimated with the models of the whole sample, and compared by a Wald test for each column.`,
    projection &&
      `The effect was summarised by its best linear projection on the moderators ${cite(REFERENCES.projection)}.`,
  ];
}
