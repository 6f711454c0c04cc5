import Papa from 'papaparse';
import { OPTION_ENTRIES, type OptionSyntax } from './options.ts';
import { applyPatch, type Request, type RequestPatch, requestSchema } from './request.ts';
import { ROLE_ENTRIES } from './roles.ts';
import { formatCodePoint, UNSAFE_CHARACTERS } from './safe-text.ts';

export type Shell = 'posix' | 'powershell';

/** A word with its control and bidirectional characters as escapes, which a terminal does not act on. */
function quoteWithEscapes(word: string, shell: Shell): string {
  if (shell === 'powershell') {
    const literal = word.replace(/[`$"“”„]/g, '`$&');
    return `"${literal.replace(UNSAFE_CHARACTERS, (code) => `$([char]0x${formatCodePoint(code)})`)}"`;
  }
  const escapeBytes = (code: string): string => encodeURIComponent(code).replaceAll('%', '\\x');
  return `$'${word.replace(/['\\]/g, '\\$&').replace(UNSAFE_CHARACTERS, escapeBytes)}'`;
}

/** Single quotes stop all expansion in both shells. PowerShell also takes curly ones for them. */
function quoteWord(word: string, shell: Shell): string {
  if (word.search(UNSAFE_CHARACTERS) >= 0) return quoteWithEscapes(word, shell);
  if (shell === 'posix')
    return /^[\w./][\w./,=:+-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  // Bare, PowerShell would read a comma as an array and 1e3 or 007 as a number.
  return /^[A-Za-z_][\w./-]*$/.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`;
}

function formatFlag(flag: string, syntax: OptionSyntax, value: unknown, shell: Shell): string[] {
  if (value === undefined) return [];
  if (syntax === 'switch') return value ? [flag] : [];
  const listArguments = (): unknown[] => {
    if (syntax === 'pairs') return Object.entries(value as object).map((pair) => pair.join('='));
    if (!Array.isArray(value)) return [value];
    return syntax === 'columns' && value.length > 0 ? [Papa.unparse([value])] : value;
  };
  return listArguments().map((argument) => `${flag} ${quoteWord(String(argument), shell)}`);
}

function formatFields(fields: Partial<Request>, shell: Shell): string[] {
  return [
    ...ROLE_ENTRIES.flatMap(([name]) => formatFlag(`--${name}`, 'text', fields[name], shell)),
    ...OPTION_ENTRIES.flatMap(([name, { usage, syntax }]) =>
      formatFlag(usage.split(' ')[0], syntax, fields[name], shell),
    ),
  ];
}

/** The flags that apply a patch when they are appended to a command. */
export function formatPatchFlags({ set = {}, exclude }: RequestPatch, shell: Shell): string {
  const flags = [
    ...formatFields(set, shell),
    ...formatFlag('--exclude', 'columns', exclude, shell),
  ];
  return flags.join(' ');
}

/** The `ceteris estimate` call that gives the same result as `request`. Defaults are left out. */
export function toCommandLine(request: Request, dataPath: string, shell: Shell): string {
  // The empty patch removes from `exclude` any column that has since become a covariate again.
  const explicit = Object.entries(applyPatch(request, {})).filter(
    ([name, value]) =>
      requestSchema.shape[name as keyof Request]?.safeParse(undefined).data !== value,
  );
  return [
    'ceteris estimate',
    quoteWord(dataPath.startsWith('-') ? `./${dataPath}` : dataPath, shell),
    ...formatFields(Object.fromEntries(explicit), shell),
    ...(request.covariates.length === 0 ? ['--no-covariates'] : []),
  ].join(' ');
}
