import type { Completions } from '@farhand/protocol';
import type { Engine, EngineCommand, Observation } from '../engines/engine.ts';
import type { SessionRecord } from '../host/contract.ts';
import type { Environment } from '../os/child.ts';
import { fold } from './rank.ts';
import { Recent } from './recent.ts';

const MAX_ITEMS = 100;
const MAX_DESCRIPTION_LENGTH = 200;
/** An engine takes what follows a space as arguments. */
const TYPEABLE = /^[^\s\p{Cc}/]{1,200}$/u;

const recent = new Recent<EngineCommand[]>();

function oneLine(text: string): string {
  const characters = [...text.replace(/[\s\p{Cc}]+/gu, ' ').trim()];
  const isLong = characters.length > MAX_DESCRIPTION_LENGTH;
  return characters.slice(0, MAX_DESCRIPTION_LENGTH).join('') + (isLong ? '…' : '');
}

/** Scattered letters do not match, or Enter would turn a command that is not listed into one that is. */
export async function completeCommand(
  { commands }: Pick<Engine, 'commands'>,
  record: SessionRecord,
  env: Environment,
  typed: string,
  hooks?: Observation['hooks'],
): Promise<Completions> {
  const all = commands ? await recent.get(record.id, () => commands(record, env, hooks)) : [];
  const wanted = fold(typed);
  const gradeOf = ({ name }: EngineCommand): number =>
    Number(fold(name) !== wanted) + Number(!fold(name).startsWith(wanted));
  const found = all
    .filter(({ name }) => TYPEABLE.test(name) && fold(name).includes(wanted))
    .sort((a, b) => gradeOf(a) - gradeOf(b) || a.name.localeCompare(b.name));
  return {
    items: found
      .slice(0, MAX_ITEMS)
      .map(({ name, description, text = `/${name}` }) => ({ name, description: oneLine(description), text })),
    more: found.length > MAX_ITEMS,
  };
}
