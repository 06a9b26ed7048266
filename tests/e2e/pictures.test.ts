import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { MAX_PICTURE_BYTES } from '@farhand/protocol';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Transcript } from '../browser/transcript.ts';
import { addCheckout } from '../support/checkout.ts';
import { png } from '../support/png.ts';
import { type Org, startTenant, type Tenant } from '../support/tenant.ts';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const svg = (text: string) =>
  `<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"><text>${text}</text></svg>\n`;
const block = (bytes: Buffer) => ({ type: 'image', source: { type: 'base64', data: bytes.toString('base64') } });

let tenant: Tenant;
let viewer: Org;

beforeAll(async () => {
  tenant = await startTenant();
  viewer = await tenant.addMember('vi');
});
afterAll(() => tenant?.close());

const shareToView = (id: string) =>
  tenant.api.call('PUT /v1/sessions/{id}/shares/{userId}', { id, userId: viewer.userId, body: { access: 'view' } });

/** The picture in base64, or else the code and the words of the refusal. */
async function get(id: string, kind: string, query: Record<string, string>, api = tenant.api): Promise<string> {
  const response = await api.fetch(`/v1/sessions/${id}/pictures/${kind}?${new URLSearchParams(query)}`);
  if (response.ok) return Buffer.from(await response.arrayBuffer()).toString('base64');
  const { code, message } = (await response.json()).error;
  return `${code}: ${message}`;
}
const base64 = (bytes: Buffer | string) => Buffer.from(bytes).toString('base64');
const refsOf = async (id: string) => (await tenant.api.events(id)).flatMap(({ data }) => data.pictures ?? []);

/** A shell session that is shared to view, in a checkout whose first commit has these files. */
async function startWith(files: Record<string, Buffer | string>, script = 'true') {
  const checkout = await addCheckout(tenant, script);
  const write = (more: typeof files) => {
    for (const [name, content] of Object.entries(more)) writeFileSync(join(checkout.path, name), content);
  };
  write(files);
  checkout.sh('git add -A; git commit -qm Pictures');
  const session = await checkout.start();
  await shareToView(session.id);
  const changed = (path: string, side = 'after', more = {}) =>
    get(session.id, 'changed', { path, side, ...more }, viewer.api);
  return { ...session, write, changed };
}

test("a watched conversation's pictures come whole, to drivers alone, and from no other transcript", async () => {
  // The large ones are longer than any string that the reader keeps, and differ only at their ends.
  const large = png(1200, 800);
  const pictures = [png(3, 3), large, Buffer.concat([large, Buffer.from('tail')]), png(5, 5)];
  const transcript = new Transcript(tenant).prompt([{ type: 'text', text: 'Look' }, block(pictures[0])]);
  transcript.call('shot', 'Screenshot', {}).result('shot', pictures.slice(1, 3).map(block)).call('task', 'Task', {});
  transcript
    .subagent('task')
    .call('read', 'Read', {})
    .result('read', [block(pictures[3])]);
  const id = await transcript.watch();
  await expect.poll(() => refsOf(id)).toHaveLength(4);
  const refs = await refsOf(id);
  for (const [index, ref] of refs.entries())
    expect((await get(id, 'recorded', { ref })) === base64(pictures[index])).toBe(true);

  const [ref] = refs;
  await shareToView(id);
  expect(await get(id, 'recorded', { ref }, viewer.api)).toMatch(/^forbidden/);
  const others = [
    await new Transcript(tenant).prompt('Another').watch(),
    (await tenant.api.startSession(tenant.repo.id)).id,
  ];
  for (const other of others) expect(await get(other, 'recorded', { ref })).toMatch(/^not_found/);
  expect(await get(id, 'recorded', { ref: basename(transcript.file) })).toMatch(
    /^invalid_request: That names no picture/,
  );
  expect(await get(id, 'recorded', { ref: ref.replace('-0-', `-${'9'.repeat(15)}-`) })).toMatch(/^not_found/);

  await tenant.api.call('POST /v1/sessions/{id}/stop', { id });
  expect(await get(id, 'recorded', { ref })).toBe(base64(pictures[0]));
  writeFileSync(transcript.file, readFileSync(transcript.file, 'utf8').replace(base64(pictures[0]), base64(png(3, 3))));
  expect(await get(id, 'recorded', { ref })).toMatch(/^not_found: The machine no longer has this picture/);
  rmSync(transcript.file);
  expect(await get(id, 'recorded', { ref: refs[1] })).toMatch(/^not_found: The machine no longer has this picture/);
});

test("an attached picture comes to drivers alone, and only from that session's attachments", async () => {
  const [{ id }, other] = [
    await tenant.api.startSession(tenant.repo.id),
    await tenant.api.startSession(tenant.repo.id),
  ];
  const attach = async (name: string, file: Buffer) =>
    (await tenant.api.call('POST /v1/sessions/{id}/attachments', { id, query: { name }, file })).path;
  const picture = png(8, 8);
  const path = await attach('Écran 1.PNG', picture);
  const name = basename(path);
  expect(await get(id, 'attached', { name })).toBe(base64(picture));

  await shareToView(id);
  expect(await get(id, 'attached', { name }, viewer.api)).toMatch(/^forbidden/);
  expect(await get(other.id, 'attached', { name })).toMatch(/^not_found/);
  expect(await get(other.id, 'attached', { name: `../../${id}/attachments/${name}` })).toMatch(/^invalid_request/);
  symlinkSync(path, join(dirname(path), '00000000-link.png'));
  expect(await get(id, 'attached', { name: '00000000-link.png' })).toMatch(/^not_found/);
  const text = basename(await attach('page.png', Buffer.from('<html><svg></svg></html>')));
  expect(await get(id, 'attached', { name: text })).toMatch(/^conflict: This file is no picture/);
  await tenant.api.call('POST /v1/sessions/{id}/stop', { id });
  expect(await get(id, 'attached', { name })).toBe(base64(picture));
});

test('a viewer gets each side of what was added, deleted, renamed and modified, in the view that lists it', async () => {
  const [old, edited, again, gone, moved, added] = [10, 11, 12, 13, 14, 15].map((side) => png(side, side));
  const session = await startWith({ 'a b.png': old, 'gone.png': gone, 'from.png': moved, 'logo.svg': svg('one') });
  const { changed, write } = session;
  write({ 'a b.png': edited, 'né.PNG': added, 'logo.svg': svg('two') });
  session.sh('rm gone.png; mv from.png to.png');
  const { files } = await viewer.api.call('GET /v1/sessions/{id}/diff', { id: session.id });
  expect(files.map(({ path, status, picture }) => [path, status, picture.before?.bytes, picture.after?.bytes])).toEqual(
    [
      ['a b.png', 'modified', old.length, edited.length],
      ['gone.png', 'deleted', gone.length, undefined],
      ['logo.svg', 'modified', svg('one').length, svg('two').length],
      ['né.PNG', 'added', undefined, added.length],
      ['to.png', 'renamed', moved.length, moved.length],
    ],
  );
  const sides = async (path, more = {}) => [await changed(path, 'before', more), await changed(path, 'after', more)];
  const none = expect.stringMatching(/^not_found/);
  expect(await Promise.all(files.map(({ path }) => sides(path)))).toEqual([
    [base64(old), base64(edited)],
    [base64(gone), none],
    [base64(svg('one')), base64(svg('two'))],
    [none, base64(added)],
    [base64(moved), base64(moved)],
  ]);

  session.sh('git add -A; git commit -qm Edit');
  write({ 'a b.png': again });
  expect(await sides('a b.png')).toEqual([base64(old), base64(again)]);
  expect(await sides('a b.png', { scope: 'uncommitted' })).toEqual([base64(edited), base64(again)]);
  expect(await changed('né.PNG', 'after', { scope: 'uncommitted' })).toEqual(none);
  expect(await changed('a b.png', 'after', { version: files[0].picture.after.version })).toMatch(/changed again/);
});

test('a viewer gets nothing that the changes do not show', async () => {
  const outside = join(tenant.dir, 'outside.png');
  writeFileSync(outside, png(4, 4));
  const committed = { 'same.png': png(4, 4), 'keys.txt': `${TOKEN}\n`, 'was-text.png': `GIF89a ${TOKEN}\n` };
  const session = await startWith({ ...committed, 'cleaned.svg': svg(TOKEN) }, 'echo ignored.png > .gitignore');
  const { changed } = session;
  session.write({
    'ignored.png': png(4, 4),
    'was-text.png': png(4, 4),
    'data.png': `\0${TOKEN}`,
    'shot.bin': png(4, 4),
  });
  session.write({ 'cleaned.svg': svg('none'), 'secret.svg': svg(TOKEN), 'text.svg': 'words' });
  session.write({ 'large.png': Buffer.concat([png(1, 1), Buffer.alloc(MAX_PICTURE_BYTES)]) });
  session.sh(`mv keys.txt keys.png; ln -s ${outside} link.png; ln -s ${outside} link.svg`);

  const unlisted = [
    'same.png',
    'ignored.png',
    'link.png',
    'link.svg',
    'keys.png',
    'shot.bin',
    '../outside.png',
    outside,
  ];
  for (const path of unlisted) expect(await changed(path), path).toMatch(/^not_found/);
  for (const [path, side] of [['was-text.png', 'before'], ['data.png'], ['text.svg']])
    expect(await changed(path, side), path).toMatch(/is no picture/);
  expect(await changed('secret.svg')).toMatch(/seems to hold a secret/);
  expect(await changed('cleaned.svg', 'before')).toMatch(/seems to hold a secret/);
  expect(await changed('cleaned.svg')).toBe(base64(svg('none')));
  expect(await changed('large.png')).toMatch(/^too_large/);
});

test('a picture in Git LFS comes as itself, and one that a filter encrypts stays so', async (context) => {
  context.skip(spawnSync('git', ['lfs', 'version']).status !== 0, 'git-lfs is not installed');
  const [before, after] = [png(20, 20), png(21, 21)];
  const filters = `git lfs install --local; git lfs track 'big.png'; echo 'private.png filter=hide' >> .gitattributes
    git config filter.hide.clean 'gzip -n'; git config filter.hide.smudge gunzip`;
  const session = await startWith({ 'big.png': before, 'private.png': png(4, 4) }, filters);
  session.write({ 'big.png': after, 'private.png': png(5, 5) });
  const [{ picture }] = (await session.get('/diff')).files;
  expect(picture).toMatchObject({ before: { bytes: before.length }, after: { bytes: after.length } });
  expect(await session.changed('big.png', 'before')).toBe(base64(before));
  expect(await session.changed('big.png')).toBe(base64(after));
  expect(await session.changed('private.png')).toMatch(/is no picture/);
  session.sh('rm -r .git/lfs/objects');
  expect(await session.changed('big.png', 'before')).toMatch(/^not_found: Git LFS does not have this version/);
});
