import { Command, InvalidArgumentError } from 'commander';
import { estimators } from '../engine/effects/registry.ts';
import { describeFormats } from '../io/formats/registry.ts';
import { RELEASE } from '../jobs/release.ts';
import { OPTIONS } from '../schema/options.ts';
import * as commands from './commands.ts';
import { addDecisionFlags } from './decision.ts';
import { formatTable } from './layout.ts';
import { printStderr } from './output.ts';
import { addPaperCommands } from './paper-commands.ts';
import { addRequestFlags, parseInteger } from './request-flags.ts';

const EXAMPLES = `
Examples:
  ceteris estimate study.csv --treatment drug --outcome recovery --covariates age,sex
  ceteris estimate study.csv --treatment drug --outcome recovery --all-covariates \\
      --exclude follow_up --out study.ceteris.json
  ceteris predict study.ceteris.json new-patients.csv > effects.csv
  ceteris report study.ceteris.json --out study.html
  ceteris table study.ceteris.json --table effects --format latex

Exit status: 0 done, 2 the input or the call is wrong, 1 a fault in Ceteris.`;

function parsePositiveInteger(text: string): number {
  if (parseInteger(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be at least 1.');
}

function parseFileName(text: string): string {
  if (text !== '') return text;
  throw new InvalidArgumentError('It must name a file.');
}

function addRunOptions(command: Command): Command {
  return addDecisionFlags(command)
    .optionsGroup('Running and output:')
    .option('--threads <N>', 'most threads to use; never changes the result', parsePositiveInteger)
    .option(
      '--out <FILE.ceteris.json>',
      'save the result, for predict, report and VS Code',
      parseFileName,
    )
    .option(
      '--rows <FILE.csv>',
      "write each row's propensity, weight, score and effect",
      parseFileName,
    )
    .option('--json', 'print the findings as JSON');
}

function addEstimate(program: Command): void {
  const estimatorTable = formatTable(
    estimators.map(({ name, description }) => [name, description]),
  );
  const command = program
    .command('estimate')
    .description('estimate the effect of a treatment, and check it')
    .argument('<DATA>', describeFormats())
    .addHelpText('after', `\nEstimators:\n  ${estimatorTable.join('\n  ')}\n${EXAMPLES}`)
    .action(commands.runEstimateCommand);
  addRunOptions(addRequestFlags(command));
}

export function createProgram(): Command {
  const program = new Command('ceteris')
    .description('Does the treatment work, for whom, and can this data be trusted to say so?')
    .version(RELEASE)
    .exitOverride()
    .configureOutput({ outputError: (text) => text.trimEnd().split('\n').forEach(printStderr) })
    .showHelpAfterError('Add --help to see how to call it.')
    .addHelpText('after', EXAMPLES);

  addEstimate(program);
  program
    .command('predict')
    .description("print DATA as CSV with each row's effect, interval, leaf and support")
    .argument('<RESULT>', 'a *.ceteris.json file')
    .argument('<DATA>', 'a dataset with the same covariates')
    .option(OPTIONS.sheet.usage, OPTIONS.sheet.description)
    .option('--tree', "add the tree's propensity, and its outcome under each arm")
    .option('--with-unit', "for a yes/no outcome, add the effect's unit as a column")
    .action(commands.runPredictCommand);
  const report = program
    .command('report')
    .description('write a result as one HTML file that works offline')
    .argument('<RESULT>', 'a *.ceteris.json file')
    .requiredOption('--out <FILE.html>', 'where to write it', parseFileName)
    .option('--profile <FILE>', 'a dataset of one row, to show under What if', parseFileName)
    .option('--score-model <NAME>', 'whose score functions to draw, such as icnn')
    .action(commands.runReportCommand);
  addPaperCommands(program);
  addDecisionFlags(report);
  addRunOptions(
    program
      .command('rerun')
      .description('reproduce a saved result from its dataset')
      .argument('<RESULT>', 'a *.ceteris.json file')
      .option('--data <FILE>', 'the dataset, if it has moved or changed')
      .action(commands.runRerunCommand),
  );
  program
    .command('settings')
    .description('list the keys that --set takes')
    .argument('[ESTIMATOR]', 'whose keys to list', 'auto')
    .action(commands.runSettingsCommand);
  return program;
}
