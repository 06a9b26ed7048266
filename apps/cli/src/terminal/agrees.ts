import { createInterface } from 'node:readline/promises';

/** As a shell reports Ctrl-C. */
const INTERRUPTED = 130;

/** Asks a question whose default is yes. Ctrl-C or Ctrl-D ends the command. The end of a pipe or a file is no. */
export async function agrees(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<undefined>((resolve) => terminal.on('close', () => resolve(undefined)));
  const answer = await Promise.race([closed, terminal.question(question)]).finally(() => terminal.close());
  if (answer !== undefined) return /^(y|yes|)$/i.test(answer.trim());
  if (!process.stdin.isTTY) return false;
  process.stderr.write('\n');
  process.exit(INTERRUPTED);
}
