import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ifPresent } from '../../../os/files.ts';
import { PLATFORM } from '../../../os/platform.ts';
import type { Typing } from '../../contract.ts';
import { boxRefusal, commandRefusal } from './input-box.ts';
import type { Program } from './program.ts';
import type { Screen } from './screen.ts';

const STALL_LIMIT_MS = 10_000;
const POLL_MS = 5;
const MAX_PLAIN_LINE_BYTES = PLATFORM.maxPlainLineBytes;

async function written(program: Program): Promise<boolean> {
  let [unwritten, progressAt] = [program.unwrittenBytes, performance.now()];
  while (program.unwrittenBytes > 0) {
    await sleep(POLL_MS);
    if (program.unwrittenBytes < unwritten) [unwritten, progressAt] = [program.unwrittenBytes, performance.now()];
    if (performance.now() - progressAt > STALL_LIMIT_MS) return false;
  }
  return true;
}

function isPlainLine(text: string): boolean {
  return !/[\n\t]/.test(text) && Buffer.byteLength(text) <= MAX_PLAIN_LINE_BYTES;
}

/** Types a message and presses Enter. If it stops short of Enter, it returns why. */
export async function typeMessage(typing: Typing, program: Program, screen: Screen): Promise<string | undefined> {
  const { pastes, pauseMs, plainLines, abortIf } = typing;
  const lines = pastes.join('').split('\n');
  if (!screen.bracketedPaste && lines.some((line) => Buffer.byteLength(line) > MAX_PLAIN_LINE_BYTES)) {
    return `The program in the terminal takes lines of up to ${MAX_PLAIN_LINE_BYTES} bytes. Send shorter lines.`;
  }
  const wrap = (text: string): string =>
    screen.bracketedPaste && !(plainLines && isPlainLine(text)) ? `\x1b[200~${text}\x1b[201~` : text;

  for (const [index, input] of [...pastes.map(wrap), '\r'].entries()) {
    const look = async (): Promise<string | undefined> =>
      typing.box && boxRefusal(typing.box, screen, index === pastes.length);
    let unseen = await look();
    // The pause counts from when the text showed, since a busy program reads it late.
    if (!unseen && index > 0 && pauseMs > 0) unseen = await sleep(pauseMs).then(look);
    if (unseen) return unseen;
    const status = abortIf && ifPresent(() => readFileSync(abortIf.file, 'utf8'));
    if (status && new RegExp(abortIf.pattern).test(status)) return abortIf.reason;
    program.write(input);
    if (await written(program)) continue;
    program.discardUnwritten();
    return 'The program stopped reading its input part of the way through. Look at the terminal, then send it again.';
  }
  return typing.box && typing.unrecorded ? commandRefusal(typing.box, screen, typing.slow) : undefined;
}
