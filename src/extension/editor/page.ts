import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';

/** An empty page: the panel posts `ready`, and is then sent its state. */
export function renderPage(
  webview: vscode.Webview,
  bundleDirectory: vscode.Uri,
  page: 'result' | 'tables' = 'result',
): string {
  const nonce = randomBytes(18).toString('base64');
  const getResourceUri = (file: string): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(bundleDirectory, file)).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    'img-src data: blob:',
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta property="csp-nonce" content="${nonce}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Ceteris</title>
    <link rel="stylesheet" nonce="${nonce}" href="${getResourceUri('panel.css')}">
  </head>
  <body>
    <div id="app" data-page="${page}"></div>
    <script nonce="${nonce}" src="${getResourceUri('panel.js')}"></script>
  </body>
</html>`;
}
