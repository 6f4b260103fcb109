import { type Command, Option } from 'commander';
import { printable } from '../core/errors.js';
import { DATABASES } from '../endpoints/drivers.js';
import { EXIT, exitCodeOf } from './exit-codes.js';
import { errorFields } from './report.js';

export function addModelCommand(program: Command, exitWith: (code: number) => void): void {
  program
    .command('model')
    .description('print the TypeScript type or the CREATE TABLE of a DMDL model')
    .argument('<file>', 'a DMDL file or folder, and #name if it has several models')
    .addOption(
      new Option('--to <language>', 'what to print')
        .choices(['typescript', ...[...DATABASES.keys()].filter((scheme) => scheme !== 'postgresql')])
        .default('typescript'),
    )
    .action(async (location: string, { to }: { to: string }) => exitWith(await modelCommand(location, to)));
}

async function modelCommand(location: string, to: string): Promise<number> {
  try {
    const { findModel } = await import('../formats/dmdl/load.js');
    const { createTableOf, typeScriptOf } = await import('./model-text.js');
    const model = await findModel(location, (message) => console.error(`warning: ${printable(message)}`));
    const driver = await DATABASES.get(to)?.();
    console.log(driver ? createTableOf(model, driver.ddl) : typeScriptOf(model));
    return EXIT.done;
  } catch (error) {
    console.error(`error: ${errorFields(error).message}`);
    return exitCodeOf(error, undefined);
  }
}
