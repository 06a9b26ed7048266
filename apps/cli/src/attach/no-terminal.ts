import { Failure, shortId } from '@farhand/protocol';

export function nothingToAttachTo(sessionId: string, engineLabel: string): Failure {
  const id = shortId(sessionId);
  const ways = [
    `Follow it with \`farhand logs -f ${id}\`, and write to it with \`farhand send ${id} TEXT\`.`,
    `For a shell in its folder, run \`farhand start --beside ${id} --engine shell\` and attach to that.`,
  ];
  return new Failure('unsupported_engine', `Session ${id} of ${engineLabel} has no terminal. ${ways.join(' ')}`);
}

export function nothingToRunHere({ name, label }: { name: string; label: string }): Failure {
  const ways = [
    `Start it with \`farhand start --engine ${name} PROMPT\`, and follow it with \`farhand logs -f SESSION\`.`,
    '`farhand run shell` gives a shell here.',
  ];
  return new Failure(
    'unsupported_engine',
    `Farhand runs ${label} without a terminal, so nothing was started. ${ways.join(' ')}`,
  );
}
