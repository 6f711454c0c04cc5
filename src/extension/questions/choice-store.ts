import type * as vscode from 'vscode';
import type { Request } from '../../schema/request.ts';

/** The last request for each file, and the columns that the file had then. */
export class ChoiceStore {
  private readonly state: vscode.Memento;

  constructor(state: vscode.Memento) {
    this.state = state;
  }

  loadRequest(dataset: vscode.Uri): Request | undefined {
    return this.state.get(`choices ${dataset.toString()}`);
  }

  loadColumnNames(dataset: vscode.Uri): string[] | undefined {
    return this.state.get(`columns ${dataset.toString()}`);
  }

  saveRequest(dataset: vscode.Uri, request: Request, columnNames?: string[]): void {
    // The next untitled editor takes the same name, and is another dataset.
    if (dataset.scheme === 'untitled') return;
    void this.state.update(`choices ${dataset.toString()}`, request);
    if (columnNames) void this.state.update(`columns ${dataset.toString()}`, columnNames);
  }
}
