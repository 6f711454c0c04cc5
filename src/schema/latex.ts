// Text for LaTeX that needs no package, and compiles with pdfLaTeX, XeLaTeX and LuaLaTeX.
import { toSingleLine } from './safe-text.ts';

const TEXT_COMMANDS: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '`': '\\textasciigrave{}',
  '"': '\\texttt{\\char34}',
  // After a row's \\ or a command, these would be read as an argument.
  '[': '{[}',
  ']': '{]}',
  '*': '{*}',
  '–': '--',
  '—': '---',
  '\u00A0': '~',
};

/** Each character, followed by its command in math mode. */
const MATH_SYMBOLS = String.raw`
  −- ≤\leq ≥\geq ≠\neq ≈\approx ±\pm ×\times →\rightarrow ∞\infty ²^2 ³^3
  α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda μ\mu
  ν\nu ξ\xi π\pi ρ\rho σ\sigma τ\tau υ\upsilon φ\varphi χ\chi ψ\psi ω\omega
  Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Φ\Phi Ψ\Psi Ω\Omega`;
const MATH_COMMANDS = new Map(
  MATH_SYMBOLS.match(/\S+/g)!.map((entry) => [entry[0], `$${entry.slice(1)}$`]),
);

/** The characters beyond ASCII that pdfLaTeX sets in its default font encoding, OT1. */
const OT1_CHARACTER = /[À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ-ăĆ-ďĒ-ėĚ-ģİıŁ-ňŌ-ťŨ-űŴ-ž‘’“”]/;

/**
 * `\UnicodeChar{character}{code point}{encoding}`. pdfLaTeX stops at a character that no package has
 * declared, so the code point stands in for it there. The Unicode engines get the character itself.
 */
const UNICODE_MACRO = String.raw`% pdfLaTeX prints the code point of a character that it lacks; XeLaTeX and LuaLaTeX print it from your font.
\providecommand{\UnicodeChar}[3]{\ifdefined\Umathchar#1\else\ifcsname u8:\detokenize{#1}\endcsname{#3#1}\else{[U+#2]}\hspace{0pt plus 1em}\fi\fi}`;

function escapeCharacter(character: string): string {
  if ('#$%&_{}'.includes(character)) return `\\${character}`;
  const command = TEXT_COMMANDS[character] ?? MATH_COMMANDS.get(character);
  if (command) return command;
  if (character <= '~' || OT1_CHARACTER.test(character)) return character;
  const codePoint = character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0');
  const needsT1 = /[\p{sc=Latin}\p{sc=Common}]/u.test(character);
  return `\\UnicodeChar{${character}}{${codePoint}}{${needsT1 ? '\\fontencoding{T1}\\selectfont' : ''}}`;
}

/** LaTeX that prints `text`. Pass the finished fragment through `prependLatexMacros`. */
export function escapeLatex(text: string): string {
  return toSingleLine(text)
    .normalize()
    .replace(/[^](?=([^]?))/gu, (character, next: string) => {
      const startsLigature = /^([-–—]{2}|''|,,)$/.test(character + next);
      return escapeCharacter(character) + (startsLigature ? '{}' : '');
    });
}

/** `fragment` after the definitions that its escaped text needs. */
export function prependLatexMacros(fragment: string): string {
  return fragment.includes('\\UnicodeChar{') ? `${UNICODE_MACRO}\n${fragment}` : fragment;
}
