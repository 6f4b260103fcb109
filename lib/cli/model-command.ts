import { type Command, Option } from 'commander';
import { BLUEPRINTS } from '../endpoints/drivers.js';
import { printable } from '../core/errors.js';
import { EXIT, exitCodeOf } from './exit-codes.js';
import { errorFields } from './report.js';

export function addModelCommand(program: Command, exitWith: (code: number) => void): void {
  program
    .command('model')
    .description('print the TypeScript type or the CREATE TABLE of a DMDL model')
    .argument('<file>', 'a DMDL file or folder, and #name if it has several models')
    .addOption(
      new Option('--to <language>', 'what to print')
        .choices(['typescript', ...BLUEPRINTS.keys()])
        .default('typescript'),
    )
    .action(async (location: string, { to }: { to: string }) => exitWith(await modelCommand(location, to)));
}

async function modelCommand(location: string, to: string): Promise<number> {
  try {
    const { findModel } = await import('../formats/dmdl/load.js');
    const { createTableOf, typeScriptOf } = await import('./model-text.js');
    const model = await findModel(location, (message) => console.error(`warning: ${printable(message)}`));
    const blueprint = await BLUEPRINTS.get(to)?.();
    console.log(blueprint ? createTableOf(model, blueprint) : typeScriptOf(model));
    return EXIT.done;
  } catch (error) {
    console.error(`error: ${errorFields(error).message}`);
    return exitCodeOf(error, undefined);
  }
}
