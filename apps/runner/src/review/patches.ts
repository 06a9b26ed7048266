import { type ChangedFile, MASK, maskSecrets } from '@farhand/protocol';
import { type Comparison, gitDiff } from '../checkpoints/list-changes.ts';
import { readable } from '../git/names.ts';
import { LineEndings } from './line-endings.ts';

const FORMAT = ['--patch', '--inter-hunk-context=0', '--src-prefix=a/', '--dst-prefix=b/'];

type Patch = Pick<ChangedFile, 'patch' | 'addsSecret' | 'lineEndings'>;

interface FileBeingRead {
  header: string;
  /** Masked, and only as many as fit. */
  lines: string[];
  bytes: number;
  mask(line: string): string;
  addsSecret?: true;
  endings: LineEndings;
}

/** Masks one file's patch a line at a time, so that a private key's lines keep their numbers. */
function lineMasker(): (line: string) => string {
  let inKey = false;
  return (line) => {
    if (line.includes('PRIVATE KEY')) inKey = line.includes('-----BEGIN');
    return inKey && /^[-+ ]\s*[\w+/=]+\r?$/.test(line) ? `${line[0]}${MASK}` : maskSecrets(line);
  };
}

function newFile(header: string): FileBeingRead {
  return { header, lines: [], bytes: 0, mask: lineMasker(), endings: new LineEndings() };
}

/**
 * The patches under the `wanted` headers. One that is over `each` bytes, or would bring them over `total`, is empty:
 * it is searched for secrets as it streams past, and is not kept.
 */
export async function readPatches(
  comparison: Comparison,
  wanted: Set<string>,
  limit: { each: number; total: number; context: number },
  maskKeys: (text: string) => string,
): Promise<Map<string, Patch>> {
  const patches = new Map<string, Patch>();
  let room = limit.total;
  let file = newFile('');
  let unfinished = '';

  const fits = (): boolean => file.bytes <= Math.min(limit.each, room);
  function endFile(): void {
    if (!wanted.has(file.header)) return;
    const patch = fits() ? file.lines.join('') : '';
    // As JSON, a control character takes six bytes.
    const cost = Buffer.byteLength(JSON.stringify(patch));
    const isKept = cost <= room;
    if (isKept) room -= cost;
    patches.set(file.header, {
      patch: isKept ? patch : '',
      addsSecret: file.addsSecret,
      lineEndings: file.endings.changedTo(),
    });
  }
  function take(line: string): void {
    // A file that became a link has two patches under one header.
    if (line.startsWith('diff --git ') && line !== file.header) {
      endFile();
      file = newFile(line);
    }
    if (!wanted.has(file.header)) return;
    const text = readable(line);
    const shown = file.mask(text.slice(0, 1) + maskKeys(text.slice(1)));
    if (text.startsWith('+') && shown !== text) file.addsSecret = true;
    file.endings.take(line);
    file.bytes += line.length + 1;
    if (fits()) file.lines.push(`${shown}\n`);
  }
  function onOutput(chunk: Buffer): void {
    const lines = chunk.toString('latin1').split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    lines.forEach(take);
  }

  if (wanted.size > 0) await gitDiff(comparison, [...FORMAT, `--unified=${limit.context}`], { onOutput });
  endFile();
  return patches;
}
