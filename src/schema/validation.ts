import type * as z from 'zod';
import { formatList } from './wording.ts';

/** A validation failure as an instruction to the user. A schema's own messages start with "expected". */
export function describeIssue(issue: z.core.$ZodIssue): string {
  const noun = 'origin' in issue && issue.origin === 'array' ? ' entries' : '';
  if (issue.message.startsWith('expected '))
    return `Give ${issue.message.slice('expected '.length)}.`;
  switch (issue.code) {
    case 'too_small':
      return `Give ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${noun}.`;
    case 'too_big':
      return `Give ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}${noun}.`;
    case 'invalid_value':
      return issue.values.includes('true')
        ? 'Give true or false.'
        : `Give ${formatList(issue.values.map(String), 'or')}.`;
    case 'invalid_type':
      if (issue.expected === 'int') return 'Give a whole number.';
      return issue.expected === 'number' ? 'Give a number.' : 'The value has the wrong form.';
    default:
      return issue.code === 'custom' ? issue.message : 'The value has the wrong form.';
  }
}
