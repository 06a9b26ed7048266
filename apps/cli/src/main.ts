import { Command } from 'commander';
import { loadCommands } from './command-table.ts';
import { VERSION } from './install.ts';
import { leaveNpmScript } from './npm-script.ts';
import { allowSlowHandshakes } from './slow-handshakes.ts';
import { fail, usageLine } from './terminal/explain.ts';
import { flushAndExit, ignoreClosedOutput } from './terminal/streams.ts';

const program = new Command('farhand')
  .description('Run coding agents on your own machine, and watch and drive them from anywhere.')
  .version(VERSION)
  .configureOutput({ outputError: (text, write) => write(`farhand: ${usageLine(text)}\n`) });

for (const register of await loadCommands(process.argv[2])) register(program);

ignoreClosedOutput();
allowSlowHandshakes();
try {
  leaveNpmScript();
  await program.parseAsync();
} catch (error) {
  fail(error);
}
await flushAndExit();
