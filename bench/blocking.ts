// What blocks a table, found without fitting a model.
import { selectDesign } from '../src/engine/designs/registry.ts';
import { enforceDiagnostics } from '../src/engine/diagnostics/detector.ts';
import { diagnoseStudy } from '../src/engine/diagnostics/diagnose.ts';
import { Random } from '../src/engine/numeric/random.ts';
import { type DatasetSource, readRequested } from '../src/io/dataset.ts';
import { type Diagnostic, toDiagnostic } from '../src/schema/diagnostic.ts';
import { InputError } from '../src/schema/errors.ts';
import type { Request } from '../src/schema/request.ts';
import { createCsvSource, createDefaultRequest, type TableDesign } from '../simulation/table.ts';

export async function listBlocking(source: DatasetSource, request: Request): Promise<Diagnostic[]> {
  const { table } = await readRequested(source, request);
  try {
    enforceDiagnostics(diagnoseStudy(selectDesign(request), table, request).warnings, request);
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { code, message, diagnostics } = error;
    return diagnostics.length > 0 ? diagnostics : [toDiagnostic({ code, message })];
  }
}

/** One draw of a design, as the arguments of `listBlocking`. */
export function drawTable(design: TableDesign, seed: number): [DatasetSource, Request] {
  const rows = design.generateRows(new Random(seed, design.name));
  return [createCsvSource(rows), createDefaultRequest(rows, { seed, ...design.request })];
}
