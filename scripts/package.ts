// Packs the built extension into ceteris.vsix. Usage: npm run package -- [BASE_URL]
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';

const VSIX_PATH = 'ceteris.vsix';
const LISTING_PATH = '.cache/listing.md';
const MAX_VSIX_BYTES = 5e6;

// VS Code shows a listing's images only from the web, so without a base URL they are left out.
const [baseUrl] = process.argv.slice(2);
const listing = readFileSync('media/listing.md', 'utf8').replace(/^!\[.*\n\n/gm, (image) =>
  baseUrl ? image.replace('](../', `](${baseUrl.replace(/\/?$/, '/')}`) : '',
);
mkdirSync('.cache', { recursive: true });
writeFileSync(LISTING_PATH, listing);

await createVSIX({
  packagePath: VSIX_PATH,
  readmePath: LISTING_PATH,
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
const { size } = statSync(VSIX_PATH);
if (size >= MAX_VSIX_BYTES)
  throw new Error(`${VSIX_PATH} has ${size} bytes: keep it under ${MAX_VSIX_BYTES}.`);
