import { type OptionName, OPTIONS, type RequestOption } from '../../../schema/options.ts';
import { describeIssue } from '../../../schema/validation.ts';
import { FIELD_LABELS, formatValue, getDefaultValue } from '../choices.ts';
import { createColumnItem } from '../items.ts';
import { parseTypedNumber } from '../number-input.ts';
import { createPick, type Reply, type Step } from '../question.ts';

/** The question for an entry of `OPTIONS`, from its syntax and its schema. */
export function createOptionStep(name: OptionName): Step {
  const { schema, syntax, description, choices: values }: RequestOption = OPTIONS[name];
  const label = FIELD_LABELS.get(name)!;
  const placeholder = `${label}: ${description.replace('; may be repeated', '')}`;
  const setValue = (value: unknown): Reply => {
    const { error } = schema.safeParse(value);
    return error ? describeIssue(error.issues[0]) : { [name]: value };
  };
  const acceptText = (text: string): Reply => {
    if (text === '') return { [name]: undefined };
    const entries = text.split(syntax === 'pairs' ? /[,;]/ : ';').map((entry) => entry.trim());
    if (syntax === 'repeated') return setValue(entries);
    if (syntax === 'pairs')
      return setValue(Object.fromEntries(entries.map((entry) => entry.split(/\s*=\s*/))));
    if (schema.safeParse(text).data === text) return { [name]: text };
    const value = parseTypedNumber(text);
    return typeof value === 'string' ? value : setValue(value);
  };
  return {
    label,
    fields: [name],
    ...(syntax === 'switch' && { describe: ({ choices }) => formatValue(!!choices[name]) }),
    ask({ choices, getProfile }) {
      const current: unknown = choices[name];
      if (syntax === 'switch')
        return createPick({
          placeholder,
          rows: [
            { label: 'Yes', picked: !!current, value: true },
            { label: 'No', picked: !current, value: false },
          ],
          accept: (isOn) => ({ [name]: isOn || getDefaultValue(name) }),
        });
      if (values)
        return createPick({
          placeholder,
          rows: [undefined, ...values].map((value) => ({
            label: value ?? 'Default',
            picked: value === current,
            value,
          })),
          accept: setValue,
        });
      if (syntax === 'columns')
        return {
          kind: 'multi-pick',
          placeholder,
          rows: getProfile().columns.map((column) =>
            createColumnItem(column, Array.isArray(current) && current.includes(column.name)),
          ),
          accept: (names) => setValue(names.length > 0 ? names : undefined),
        };
      const hint = syntax === 'repeated' ? ' Separate several with semicolons.' : '';
      return {
        kind: 'input',
        prompt: `${placeholder}.${hint} Leave it empty for the default.`,
        value: Array.isArray(current) ? current.join('; ') : (formatValue(current) ?? ''),
        accept: acceptText,
      };
    },
  };
}
