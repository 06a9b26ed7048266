import { appendFileSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scratchFile } from '../../../../tests/engines/support/transcripts.ts';
import { readLines, START } from './lines.ts';

async function readAll(path, from, options) {
  const file = await open(path);
  const all = { lines: [], skipped: 0, replaced: false, position: from };
  for (let more = true; more; ) {
    const batch = await readLines(file, all.position, options);
    all.lines.push(...batch.lines);
    all.skipped += batch.skipped;
    all.replaced ||= batch.replaced;
    all.position = batch.position;
    more = batch.more;
  }
  await file.close();
  return all;
}

it('gives each line once, or counts it once, however the writes and reads fall', async () => {
  const path = scratchFile('');
  const line = fc.string({ unit: fc.constantFrom('a', 'é', '日', '😀', '\r', '\0'), maxLength: 12 });
  const size = fc.integer({ min: 1, max: 40 });
  const property = fc.asyncProperty(
    fc.array(line),
    fc.array(size),
    size,
    size,
    async (texts, writes, batchBytes, maxLineBytes) => {
      const bytes = Buffer.from(texts.map((text) => `${text}\n`).join(''));
      writeFileSync(path, '');
      const got = { lines: [], skipped: 0 };
      let [position, written] = [START, 0];
      for (const length of [...writes, bytes.length]) {
        appendFileSync(path, bytes.subarray(written, written + length));
        written += length;
        const read = await readAll(path, position, { batchBytes, maxLineBytes });
        expect(read.replaced).toBe(false);
        got.lines.push(...read.lines);
        got.skipped += read.skipped;
        position = read.position;
      }

      const offsetOf = (index) => Buffer.byteLength(texts.slice(0, index).join('')) + index;
      const lines = texts
        .map((text, index) => ({ offset: offsetOf(index), text }))
        .filter(({ text }) => Buffer.byteLength(text) <= maxLineBytes);
      expect(got).toEqual({ lines, skipped: texts.length - lines.length });
      expect(position.offset).toBe(bytes.length);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 150 });
});

it('takes a last line with no newline only from a finished file', async () => {
  const path = scratchFile('one\ntwo');
  expect((await readAll(path, START)).lines).toHaveLength(1);
  expect((await readAll(path, START, { finished: true })).lines.at(-1)).toEqual({ offset: 4, text: 'two' });
});

it.each([
  ['shrinks', 'new\n'],
  ['is rewritten at the same size', 'new\ntwo\n'],
  ['is replaced by a longer one', 'new\nand longer\n'],
])('starts a new generation from the top when the file %s', async (_, content) => {
  const path = scratchFile('one\ntwo\n');
  const { position } = await readAll(path, START);
  writeFileSync(path, content);
  const after = await readAll(path, position);
  expect(after).toMatchObject({ replaced: true, position: { generation: 1, offset: content.length } });
  expect(after.lines[0]).toEqual({ offset: 0, text: 'new' });
  expect(await readAll(path, after.position)).toMatchObject({ replaced: false, lines: [] });
});
