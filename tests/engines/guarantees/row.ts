import { readFileSync } from 'node:fs';
import { EngineSupports } from '@farhand/protocol';

/** What the manual's table says that an engine supports. Its columns are in the order of the keys. */
export function rowOf(engine: string): EngineSupports {
  const page = readFileSync(new URL('../../../docs/engines.md', import.meta.url), 'utf8');
  const line = page.split('\n').find((one) => new RegExp(`^\\| [^|]*\`${engine}\`[^|]* \\| (yes|no) `).test(one));
  if (!line) throw new Error(`The table in docs/engines.md has no row for ${engine}.`);
  const cells = line.split('|').slice(2);
  const answers = { yes: true, no: false };
  return EngineSupports.parse(
    Object.fromEntries(EngineSupports.keyof().options.map((key, index) => [key, answers[cells[index].trim()]])),
  );
}
