import { basename } from 'node:path';
import { maskSecrets } from '@farhand/protocol';

const MAX_LENGTH = 60;
/** Their own name says little, so what they run is named. */
const INTERPRETER = /^(node(js)?|bun|deno|tsx|python[\d.]*|ruby[\d.]*|php[\d.]*|perl|java|dotnet)$/i;
const SCRIPT = /\.([cm]?[jt]sx?|py|rb|php|pl|jar|dll)$/;
const INSTALLED_PROGRAM = /(^|\/)\.?bin\/[\w.-]+$/;
const PLAIN_NAME = /^[\p{L}\p{N}_@+.-]+$/u;
/** Options whose value is a file, but not the one that runs. */
const LOADS_FILE = /^(-r|--require|--import|--(experimental-)?loader|-cp|-classpath|--class-path)$/;
/** Options that are known to take no value. What follows any other may be a secret. */
const TAKES_NO_VALUE = /^(-[uBO]|-jar|-[XD].+|--(watch|hot|inspect|no-.+|enable-.+|experimental-.+|allow-.+)|-.+=.*)$/s;

function whatRuns(program: string, args: string[]): string {
  for (let index = 0; index < args.length; index++) {
    const [arg = '', next = ''] = args.slice(index);
    if (arg === '-m' && /^python/i.test(program) && PLAIN_NAME.test(next)) return `${program} -m ${next}`;
    if (LOADS_FILE.test(arg)) index++;
    else if (arg !== 'run' && !TAKES_NO_VALUE.test(arg)) {
      const name = basename(arg);
      if (arg.startsWith('-') || !PLAIN_NAME.test(name)) break;
      if (INSTALLED_PROGRAM.test(arg) && (!SCRIPT.test(name) || arg.includes('node_modules/')))
        return name.replace(SCRIPT, '');
      return `${program} ${name}`;
    }
  }
  return program;
}

/** What a person would call a process. Arguments may hold secrets, so it has only the names of a program and its script. */
export function commandName([first = '', ...args]: string[]): string {
  // A process that sets its title, as `next-server (v15.1.0)` does, has it all in the first word.
  const isPath = first.startsWith('/') && args.length > 0;
  const program = (isPath ? basename(first) : basename(first.split(' ')[0] ?? '')).replace(/^-|:$/g, '');
  const name = INTERPRETER.test(program) ? whatRuns(program, args) : (program.match(/^[\p{L}\p{N}_+.-]+/u)?.[0] ?? '');
  return maskSecrets(name).slice(0, MAX_LENGTH) || 'unknown';
}
