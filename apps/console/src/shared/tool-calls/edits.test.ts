import { expect, it } from 'vitest';
import { editsOf } from './edits.ts';

const drawn = (name, input) =>
  editsOf(name, input).map(({ path, note, lines }) => [path, note, ...lines.map(({ sign, text }) => sign + text)]);

it("draws Claude Code's edits line by line", () => {
  const edit = { old_string: 'a\nb', new_string: 'a\nc\nd' };
  expect(drawn('Edit', { file_path: 'f', ...edit })).toEqual([['f', undefined, ' a', '-b', '+c', '+d']]);
  const edits = [edit, { old_string: 'x\r\n', new_string: '' }];
  expect(drawn('MultiEdit', { file_path: 'f', edits })).toEqual([['f', undefined, ' a', '-b', '+c', '+d', '@', '-x']]);
  expect(drawn('Write', { file_path: 'f', content: 'a\n' })).toEqual([['f', 'whole file', '+a']]);
});

it("draws each file of Codex's patch", () => {
  const patch = ['*** Begin Patch', '*** Update File: a', '*** Move to: b', '@@ main', ' x', '-y', '+z'];
  patch.push('*** Add File: c', '+*** Delete File: no', '*** Delete File: d', '*** End Patch');
  const files = [
    ['a', 'moved to b', '@main', ' x', '-y', '+z'],
    ['c', 'new', '+*** Delete File: no'],
    ['d', 'deleted'],
  ];
  expect(drawn('apply_patch', patch.join('\n'))).toEqual(files);
  expect(drawn('apply_patch', { input: patch.join('\n') })).toEqual(files);
});

it.each([null, 'text', { file_path: 'f' }, { file_path: 'f', edits: [null, 1] }])('finds no edit in %j', (input) => {
  for (const name of ['Edit', 'Write', 'apply_patch']) expect(editsOf(name, input)).toEqual([]);
});

it('draws listed diffs by file, unless that would hide another argument', () => {
  const diffs = [
    { path: 'f', oldText: 'a\nb', newText: 'a\nc' },
    { path: 'g', oldText: null, newText: 'x' },
    { path: 'f', oldText: 'z', newText: '' },
  ];
  expect(drawn('edit', { diffs })).toEqual([
    ['f', undefined, ' a', '-b', '+c', '@', '-z'],
    ['g', 'new', '+x'],
  ]);
  expect(drawn('edit', { diffs, command: 'rm f' })).toEqual([]);
});

it("draws OpenCode's write, which comes as an edit with no diffs", () => {
  expect(drawn('edit', { filePath: 'f', content: 'a\n' })).toEqual([['f', 'whole file', '+a']]);
});
