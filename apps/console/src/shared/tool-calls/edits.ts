import { diffsOf } from '@farhand/protocol';
import { diffArrays } from 'diff';

/** `@` separates two parts of a file, and may name the place. */
export type DiffLine = { sign: '+' | '-' | ' ' | '@'; text: string };
export type FileEdit = { path: string; note?: string; lines: DiffLine[] };

/** Finding the smallest diff is quadratic, so past this many changed lines the whole text counts as replaced. */
const MAX_CHANGED_LINES = 500;
const GAP: DiffLine = { sign: '@', text: '' };

export function fieldsOf(input: unknown): Record<string, unknown> {
  return typeof input === 'object' && input !== null ? (input as Record<string, unknown>) : {};
}

const linesOf = (text: string): string[] => (text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/));
const signed = (sign: DiffLine['sign'], lines: string[]): DiffLine[] => lines.map((text) => ({ sign, text }));

function replacement(edit: unknown): DiffLine[] {
  const { old_string: from, new_string: to } = fieldsOf(edit);
  if (typeof from !== 'string' || typeof to !== 'string') return [];
  const [before, after] = [linesOf(from), linesOf(to)];
  const changes = diffArrays(before, after, { maxEditLength: MAX_CHANGED_LINES });
  if (!changes) return [...signed('-', before), ...signed('+', after)];
  return changes.flatMap(({ added, removed, value }) => signed(added ? '+' : removed ? '-' : ' ', value));
}

/** Of a call's input or its result. A file may have several. */
export function listedEdits(holder: unknown): FileEdit[] {
  const files = new Map<string, FileEdit>();
  for (const { path, oldText, newText } of diffsOf(holder)) {
    const lines = replacement({ old_string: oldText ?? '', new_string: newText });
    const earlier = files.get(path);
    if (earlier) earlier.lines = [...earlier.lines, GAP, ...lines];
    else files.set(path, { path, lines, note: oldText === null ? 'new' : undefined });
  }
  return [...files.values()];
}

function parsePatch(patch: string): FileEdit[] {
  const files: FileEdit[] = [];
  for (const line of linesOf(patch)) {
    const [, action, path = ''] = line.match(/^\*\*\* (Add File|Update File|Delete File|Move to): (.+)/) ?? [];
    const file = files.at(-1);
    if (line.startsWith('*** End Patch')) break;
    if (action === 'Move to' && file) file.note = `moved to ${path}`;
    else if (action) files.push({ path, lines: [], note: { A: 'new', D: 'deleted' }[action.charAt(0)] });
    else if (line.startsWith('@@')) {
      if (line.length > 2 || file?.lines.length) file?.lines.push({ sign: '@', text: line.slice(2).trim() });
    } else if (/^[-+ ]|^$/.test(line)) file?.lines.push({ sign: (line[0] ?? ' ') as '+', text: line.slice(1) });
  }
  return files;
}

/** The files that a call changes, where its input says how. Empty for any other call. */
export function editsOf(name: string, input: unknown): FileEdit[] {
  const fields = fieldsOf(input);
  // Beside other arguments, diffs are not all that there is to see.
  const keys = Object.keys(fields).sort().join();
  if (keys === 'diffs') return listedEdits(input);
  if (name === 'apply_patch') {
    const patch = [input, fields.input, fields.patch, fields.command].find((value) => typeof value === 'string');
    return parsePatch(patch ?? '');
  }
  const { file_path: path = fields.filePath, content, edits } = fields;
  if (typeof path !== 'string') return [];
  const writes = /^write(_file)?$/i.test(name) || (name === 'edit' && keys === 'content,filePath');
  if (writes && typeof content === 'string') {
    return [{ path, note: 'whole file', lines: signed('+', linesOf(content)) }];
  }
  const parts = (Array.isArray(edits) ? edits : [input]).map(replacement).filter((part) => part.length > 0);
  const lines = parts.flatMap((part) => [GAP, ...part]).slice(1);
  return lines.length > 0 ? [{ path, lines, note: fields.replace_all ? 'every occurrence' : undefined }] : [];
}
