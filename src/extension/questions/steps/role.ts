import { type Role, type RoleName, ROLES } from '../../../schema/roles.ts';
import { listAssignedColumns } from '../choices.ts';
import { createColumnItem } from '../items.ts';
import { createNumberInput } from '../number-input.ts';
import { type Choices, createPick, type Step, type StepContext } from '../question.ts';

const CONSTANT = Symbol('constant');

/** The changes that give `column` a role, and take it out of the covariates unless the role allows both. */
export function assignRole(choices: Choices, name: RoleName, column: string | undefined): Choices {
  const isRemoved = ROLES[name].asCovariate !== 'allowed' && choices.covariates?.includes(column!);
  if (!isRemoved) return { [name]: column };
  return { [name]: column, covariates: choices.covariates?.filter((other) => other !== column) };
}

/**
 * The question for an optional role: "None", the eligible columns, and one number if the role takes it.
 * @param findRefusal The message that refuses a column, if it cannot fill the role.
 */
export function createRoleStep(
  name: RoleName,
  findRefusal?: (context: StepContext, column: string) => string | undefined,
): Step {
  const role: Role = ROLES[name];
  const { constant } = role;
  return {
    label: role.label,
    fields: [name],
    ask(context) {
      const { choices, getProfile } = context;
      const current = choices[name];
      const assignedNames = listAssignedColumns(choices);
      const isConstant = typeof current === 'number';
      const columns = getProfile().columns.filter(
        (column) =>
          column.name === current ||
          (!assignedNames.includes(column.name) && role.isEligible(column)),
      );
      return createPick<string | undefined | typeof CONSTANT>({
        placeholder: `${role.label}: ${role.question[0].toLowerCase()}${role.question.slice(1)}`,
        rows: [
          { label: 'None', value: undefined },
          ...columns.map((column) => createColumnItem(column, column.name === current)),
          ...(constant
            ? [{ label: constant.label, picked: isConstant, value: CONSTANT } as const]
            : []),
        ],
        accept: (answer) =>
          answer === CONSTANT
            ? createNumberInput({
                prompt: constant!.prompt,
                value: isConstant ? current : constant!.initialValue,
                accept: (value) => constant!.validate(value) ?? { [name]: value },
              })
            : (answer && findRefusal?.(context, answer)) || assignRole(choices, name, answer),
      });
    },
  };
}
