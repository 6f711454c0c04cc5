import { InputError } from '../../schema/errors.ts';
import type { Request } from '../../schema/request.ts';
import { ROLE_ENTRIES, type RoleName } from '../../schema/roles.ts';
import { formatList } from '../../schema/wording.ts';
import { applyDeclarations } from '../data/declarations.ts';
import type { Table } from '../data/table.ts';
import { applyRowFilter } from '../study/row-filter.ts';
import { adjustedDesign } from './adjusted/index.ts';
import type { Design } from './design.ts';
import { doseDesign } from './dose/index.ts';
import { instrumentDesign } from './instrument/index.ts';
import { panelDesign } from './panel/index.ts';
import { survivalDesign } from './survival/index.ts';

const DESIGNS: Design[] = [
  survivalDesign,
  adjustedDesign,
  instrumentDesign,
  doseDesign,
  panelDesign,
];

function listFilledRoles(request: Request): RoleName[] {
  return ROLE_ENTRIES.flatMap(([role]) => (request[role] === undefined ? [] : [role]));
}

function listCompatibleDesigns(request: Request): Design[] {
  const filled = listFilledRoles(request);
  const owner = DESIGNS.find(({ exclusiveOptions }) =>
    exclusiveOptions?.some((name) => request[name]),
  );
  return (owner ? [owner] : DESIGNS).filter(({ roles }) =>
    filled.every((role) => roles.includes(role)),
  );
}

/** The request with what the table implies about its design. */
export function completeRequest(wholeTable: Table, request: Request): Request {
  const table = request.where
    ? applyRowFilter(applyDeclarations(wholeTable, request), request).table
    : wholeTable;
  const implied = listCompatibleDesigns(request).map((design) =>
    design.inferRequest?.(table, request),
  );
  return { ...request, ...implied.find(Boolean) };
}

export function findDesign(request: Request): Design | undefined {
  return listCompatibleDesigns(request).find(({ isRequested }) => isRequested?.(request) !== false);
}

export function selectDesign(request: Request): Design {
  const design = findDesign(request);
  design?.validateRequest?.(request);
  if (design) return design;
  const choices = [...listFilledRoles(request), ...(request.dose ? ['dose'] : [])];
  throw new InputError(
    'role-clash',
    `No design has the roles ${formatList(choices)} together. Remove those that do not apply.`,
  );
}

/** Whether some design accepts the request's roles and options together. */
export function hasDesign(request: Request): boolean {
  try {
    selectDesign(request);
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
