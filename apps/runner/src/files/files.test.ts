import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { MAX_FILE_TEXT_BYTES, MAX_LINK_FRAME_BYTES } from '@farhand/protocol';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Git } from '../git/git.ts';
import { openDownload } from './download.ts';
import { findFiles, locateFiles } from './find.ts';
import { listFolder } from './list.ts';
import { openResolved } from './open.ts';
import { resolvePath } from './resolve.ts';
import { readText } from './text.ts';

const TOKEN = `ghp_${'aB3'.repeat(12)}`;

/** A workspace whose session is in `app`, and which holds Farhand's home. Beside it lies `shop-secrets/key`. */
function workspaceWith(files: Record<string, string | Buffer> = {}) {
  const around = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'farhand-files-')));
  onTestFinished(() => fs.rmSync(around, { recursive: true }));
  const root = join(around, 'shop');
  const at = (path: string) => join(root, path);
  for (const [path, text] of Object.entries({ '../shop-secrets/key': 'x', 'home/pairing.json': 'x', ...files })) {
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    fs.writeFileSync(at(path), text);
  }
  fs.mkdirSync(at('app'), { recursive: true });
  const workspace = { root, cwd: at('app'), closed: at('home'), userHome: around };
  const git = new Git(root, { PATH: process.env.PATH ?? '' });
  return {
    workspace,
    at,
    link: (path: string, target: string) => fs.symlinkSync(target, at(path)),
    download: async (path: string) => String(await buffer((await openDownload(workspace, path)).bytes)),
    text: (path: string) => readText(workspace, path),
    list: (path: string, page = {}) => listFolder(workspace, { path, limit: 1000, ...page }),
    find: async (name: string) => (await findFiles(workspace, git, name)).items.map(({ path }) => path),
    locate: async (...paths: string[]) =>
      (await locateFiles(workspace, git, { paths })).items.map((item) => item?.path),
  };
}

describe('a path', () => {
  it('that leads outside is refused in the same words, whether or not anything is there', async () => {
    const { at, link, download, text, list, locate } = workspaceWith();
    link('out', '../shop-secrets');
    link('to-key', at('../shop-secrets/key'));
    link('to-nothing', '../shop-secrets/nothing');
    link('to-home', 'home');
    const ways = ['../shop-secrets', 'app/../../shop-secrets', at('../shop-secrets'), 'out', 'home', 'to-home'];
    const paths = ways.flatMap((way) =>
      ['', '/key', '/key/below', '/nothing', '/pairing.json'].map((end) => way + end),
    );
    for (const path of [...paths, 'to-key', 'to-nothing']) {
      const refusal = { code: 'forbidden', message: expect.stringContaining(`${path} leads outside`) };
      for (const read of [download, text, list]) await expect(read(path), path).rejects.toMatchObject(refusal);
      expect(await locate(path)).toEqual([undefined]);
    }
  });

  it('is found from the root, from the session, in full, through a link, and as people type it', async () => {
    const { at, link, download, text } = workspaceWith({ 'a.txt': 'top', 'app/a.txt': 'app', 'app/b.txt': 'b' });
    link('near', 'app/b.txt');
    link('app/far', at('app'));
    link('../alias', 'shop');
    expect(await download('a.txt')).toBe('top');
    const full = [at('app/b.txt'), at('../alias/app/b.txt'), '~/shop/app/b.txt'];
    for (const path of ['b.txt', './b.txt', 'near', 'app/far/b.txt', ' app//b.txt\r\n', '../app/b.txt', ...full])
      expect(await text(path), path).toMatchObject({ path: 'app/b.txt', text: 'b' });
  });

  it('that names nothing inside is not found', async () => {
    const { link, download } = workspaceWith({ 'a.txt': '' });
    link('broken', 'gone');
    link('circle', 'circle/again');
    for (const path of ['gone', 'a.txt/below', 'broken', 'circle', 'x'.repeat(300), 'x/'.repeat(2000)])
      await expect(download(path), path).rejects.toMatchObject({ code: 'not_found' });
  });

  it('is refused if a folder on the way becomes a link after it was checked', async () => {
    const { workspace, at, link } = workspaceWith({ 'docs/key': 'ours' });
    const resolved = await resolvePath(workspace, 'docs/key');
    fs.renameSync(at('docs'), at('moved'));
    link('docs', '../shop-secrets');
    await expect(openResolved(workspace, resolved)).rejects.toThrow(/leads outside|leads to no file/);
  });

  it('of a pipe or a socket is refused at once', async () => {
    const { at, download, text, list } = workspaceWith();
    execFileSync('mkfifo', [at('pipe')]);
    const server = createServer().listen(at('socket'));
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    for (const read of [download, text, list])
      for (const path of ['pipe', 'socket']) await expect(read(path)).rejects.toThrow('a pipe, a socket or a device');
  });

  it.runIf(process.platform === 'linux')('that is not UTF-8 opens under the name that it is listed by', async () => {
    const { at, list, download } = workspaceWith();
    const raw = (path: string) => Buffer.from(at(path), 'latin1');
    fs.mkdirSync(raw('app/caf\xe9'));
    for (const name of ['men\xfa', 'a\xfe', 'a\xff']) fs.writeFileSync(raw(`app/caf\xe9/${name}`), 'soup');
    expect((await list('app')).items).toMatchObject([{ name: 'caf\uFFFD' }]);
    expect(await download('app/caf\uFFFD/men\uFFFD')).toBe('soup');
    await expect(download('app/caf\uFFFD/a\uFFFD')).rejects.toMatchObject({ code: 'not_found' });
  });
});

describe('a download', () => {
  const SIZE = 2 * 1024 * 1024;
  function rewrite(path: string) {
    fs.writeFileSync(path, randomBytes(SIZE), { flag: 'r+' });
    fs.utimesSync(path, 1000, 1000);
  }

  it.each([
    ['shrinks', (path: string) => fs.truncateSync(path, SIZE / 2)],
    ['grows', (path: string) => fs.appendFileSync(path, 'more')],
    ['is rewritten with its size and time kept', rewrite],
  ])('fails if the file %s', async (_, change) => {
    const { workspace, at } = workspaceWith({ big: randomBytes(SIZE) });
    fs.utimesSync(at('big'), 1000, 1000);
    const { bytes } = await openDownload(workspace, 'big');
    await once(bytes, 'readable');
    change(at('big'));
    await expect(buffer(bytes)).rejects.toThrow('changed while it was read');
  });

  it('of a log that grows is the log as it was, and fails if that part is rewritten', async () => {
    const log = 'a line\n'.repeat(SIZE / 4);
    const { workspace, at } = workspaceWith({ log });
    const downloads = [await openDownload(workspace, 'log'), await openDownload(workspace, 'log')];
    await Promise.all(downloads.map(({ bytes }) => once(bytes, 'readable')));
    fs.appendFileSync(at('log'), 'more');
    expect(String(await buffer(downloads[0].bytes)) === log).toBe(true);
    fs.writeFileSync(at('log'), 'b', { flag: 'r+' });
    await expect(buffer(downloads[1].bytes)).rejects.toThrow('changed while it was read');
  });

  it.runIf(process.platform === 'linux')('that nobody reads leaves no file open', async () => {
    const { workspace, at } = workspaceWith({ big: randomBytes(SIZE) });
    const isOpen = () => execFileSync('ls', ['-l', `/proc/${process.pid}/fd`], { stdio: 'pipe' }).includes(at('big'));
    const { bytes } = await openDownload(workspace, 'big');
    expect(isOpen()).toBe(true);
    bytes.destroy();
    await expect.poll(isOpen).toBe(false);
  });
});

describe('text', () => {
  const pem = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
  const keyLines = String(pem).trim().split('\n');

  it.each([
    ['as it is', String(pem)],
    ['with CRLF', String(pem).replaceAll('\n', '\r\n')],
    ['in source code', keyLines.map((line) => `  "${line}\\n" +\n`).join('')],
    ['on one line', `${JSON.stringify({ key: pem })}\n`],
    ['with no end', `${keyLines.slice(0, -1).join('\n')}\n`],
  ])('has tokens and a private key %s masked, and every line in its place', async (_, key) => {
    const source = `token = ${TOKEN}\n${key}the last line`;
    const { text } = await workspaceWith({ file: source }).text('file');
    for (const secret of [TOKEN, ...keyLines.slice(1, -1)]) expect(text).not.toContain(secret);
    expect(text?.split('\n').indexOf('the last line')).toBe(source.split('\n').length - 1);
  });

  it('is masked before it is cut, and is cut at the end of a line if it has any', async () => {
    const { text } = workspaceWith({
      line: `${' '.repeat(MAX_FILE_TEXT_BYTES - 20)}${TOKEN}${' '.repeat(100_000)}`,
      tokens: `${TOKEN} `.repeat(40_000),
      lines: 'é line\n'.repeat(MAX_FILE_TEXT_BYTES / 4),
      exact: 'x'.repeat(MAX_FILE_TEXT_BYTES),
      controls: '\x01'.repeat(MAX_FILE_TEXT_BYTES),
    });
    for (const name of ['line', 'tokens']) expect((await text(name)).text?.includes('ghp_'), name).toBe(false);
    expect(await text('lines')).toMatchObject({ truncated: true, text: 'é line\n'.repeat(MAX_FILE_TEXT_BYTES / 8) });
    expect((await text('exact')).truncated).toBe(false);
    expect(JSON.stringify(await text('controls')).length).toBeLessThan(MAX_LINK_FRAME_BYTES);
  });

  it('says what has none', async () => {
    const wide = Buffer.from('\uFEFFwide', 'utf16le');
    const { text } = workspaceWith({ 'a.bin': 'a\0b', 'a.PNG': 'x', 'a.svg': '<svg/>', empty: '', wide });
    expect(await Promise.all(['a.bin', 'a.PNG', 'a.svg', 'empty', 'wide', 'app/'].map(text))).toMatchObject([
      { kind: 'file', text: null, size: 3 },
      { kind: 'picture', text: null },
      { kind: 'picture', text: '<svg/>' },
      { kind: 'file', text: '', truncated: false },
      { kind: 'file', text: 'wide' },
      { kind: 'folder', text: null, path: 'app' },
    ]);
  });

  it('of a log that keeps growing is shown as it was when it was opened', async () => {
    const { text, at } = workspaceWith({ log: 'first\n' });
    let isReading = true;
    const write = () => isReading && fs.promises.appendFile(at('log'), 'next\n').then(write);
    const writing = write();
    const read = await text('log').finally(() => {
      isReading = false;
    });
    await writing;
    expect(read.text).toMatch(/^first\n(next\n)*$/);
    expect(read.text).toHaveLength(read.size);
  });
});

it('a folder is listed in order and in pages, which a new file does not shift', async () => {
  const names = Array.from({ length: 25 }, (_, index) => `${index % 2 ? 'F' : 'f'}${index}`);
  const { at, link, list } = workspaceWith(Object.fromEntries(names.map((name) => [name, 'abc'])));
  link('out', '../shop-secrets/key');
  const items = [];
  for (let after: string | null | undefined; after !== null; ) {
    const page = await list('', { limit: 4, after });
    items.push(...page.items);
    after = page.next;
    fs.writeFileSync(at('early'), '');
  }
  expect(items).toEqual([
    { name: 'app', kind: 'folder', size: 0 },
    { name: 'home', kind: 'folder', size: 0 },
    ...names.map((name) => ({ name, kind: 'file', size: 3 })),
    { name: 'out', kind: 'link', size: 0 },
  ]);
});

it("files are found by name, an ignored one by its path, and none of Farhand's", async () => {
  const { at, link, find } = workspaceWith({ '.gitignore': '.env', '.env': '', 'src/pair.js': '', 'repair.md': '' });
  execFileSync('git', ['init', '-q'], { cwd: at('') });
  link('pair-link', 'home/pairing.json');
  expect(await find(' PAIR ')).toEqual(['src/pair.js', 'repair.md']);
  expect(await find('pair js')).toEqual(['src/pair.js']);
  expect(await find('.env')).toEqual(['.env']);
});

it("an agent's path is from its own folder first, and may be the end of only one file's", async () => {
  const { locate } = workspaceWith({ 'a.md': '', 'app/a.md': '', 'src/main.js': '', 'x/b.js': '', 'y/b.js': '' });
  expect(await locate('a.md', 'src/main.js', 'main.js', 'ain.js', 'b.js', 'foo.bar', 'pairing.json')).toEqual([
    'app/a.md',
    'src/main.js',
    'src/main.js',
    ...Array(4).fill(undefined),
  ]);
});
