import { createInterface } from 'node:readline/promises';

/** Asks a question whose default is yes. Closed input is no. */
export async function agrees(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.on('close', () => resolve('no')));
  const answer = await Promise.race([closed, terminal.question(question)]).finally(() => terminal.close());
  return /^(y|yes|)$/i.test(answer.trim());
}
