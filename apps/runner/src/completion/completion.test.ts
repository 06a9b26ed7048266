import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { claude } from '../engines/claude/engine.ts';
import { codex } from '../engines/codex/engine.ts';
import { gemini } from '../engines/gemini/engine.ts';
import { Git } from '../git/git.ts';
import { walkFolder } from '../os/walk-folder.ts';
import { completeCommand } from './commands.ts';
import { completeFile } from './files.ts';
import { rankPaths } from './rank.ts';

const ENV = { PATH: process.env.PATH ?? '' };

function folderWith(files: Record<string, string> | string[]): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'farhand-completion-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Array.isArray(files) ? files.map((path) => [path, '']) : Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

describe('files', () => {
  const git = (cwd: string, ...args: string[]) => execFileSync('git', args, { cwd, env: ENV, stdio: 'ignore' });
  const complete = (folder: string, typed: string, engine = {}) => completeFile(new Git(folder, ENV), engine, typed);
  const names = async (folder: string, typed = '') => (await complete(folder, typed)).items.map(({ name }) => name);

  it("are a checkout's tracked and new ones, and none that is ignored, deleted or outside", async () => {
    const root = folderWith({ '.gitignore': '.env\n', '.env': '', 'a.ts': '', 'gone.ts': '', 'two\nlines': '' });
    git(root, 'init');
    git(root, 'add', '.');
    rmSync(join(root, 'gone.ts'));
    writeFileSync(join(root, 'new é.ts'), '');
    symlinkSync(join(folderWith(['secret']), 'secret'), join(root, 'out'));
    expect(await names(root)).toEqual(['a.ts', 'new é.ts', '.gitignore']);
    expect(await names(root, '../')).toEqual([]);
  });

  it("are named from the session's folder, even one that its checkout ignores", async () => {
    const root = folderWith({ '.gitignore': 'scratch\n', 'app/a.ts': '', 'scratch/b.ts': '' });
    git(root, 'init');
    expect(await names(join(root, 'app'))).toEqual(['a.ts']);
    expect(await names(join(root, 'scratch'))).toEqual(['b.ts']);
  });

  it('are found outside git, by a name with spaces, in any case and with or without accents', async () => {
    const root = folderWith(['docs/My Re\u0301sume\u0301.md', 'node_modules/resume.js', '.cache/resume']);
    for (const typed of ['my ré', 'RESUME', 'myres', './docs/'])
      expect((await complete(root, typed)).items).toEqual([
        { name: 'docs/My Re\u0301sume\u0301.md', text: '`docs/My Re\u0301sume\u0301.md`' },
      ]);
  });

  it('are bounded, and say when there are more', async () => {
    const root = folderWith([...Array.from({ length: 40 }, (_, index) => `deep/${index}.ts`), 'top.ts']);
    const { items, more } = await complete(root, '');
    expect([items.length, more]).toEqual([30, true]);
    expect(await complete(root, '39')).toMatchObject({ items: [{ name: 'deep/39.ts' }], more: false });
    const walked = await walkFolder(root, { limit: 5, enters: () => true });
    expect([walked.length, walked[0]]).toEqual([4, 'top.ts']);
  });

  it("rank by the file's own name, then its path, then scattered letters", async () => {
    const paths = ['c/a/r/t.ts', 'cart/index.ts', 'other.ts', 'src/my-cart.ts', 'src/deep/cart.ts', 'src/cart.ts'];
    expect(await rankPaths(paths, 'cart', 10)).toEqual([5, 4, 3, 1, 0]);
    expect(await rankPaths(paths, 'cart', 2)).toEqual([5, 4]);
  });

  it("are written as code where the engine's syntax cannot hold the name", async () => {
    const { items } = await complete(folderWith(['a`b']), '', { mention: () => undefined });
    expect(items).toEqual([{ name: 'a`b', text: '`` a`b ``' }]);
  });
});

describe('commands', () => {
  /** Gives what each completion inserts, and its description. */
  async function complete(engine, root: string, typed: string, cwd = 'work') {
    const record = { id: root + typed, cwd: join(root, cwd), engineHome: join(root, 'home', `.${engine.name}`) };
    const { items } = await completeCommand(engine, record, { HOME: join(root, 'home') }, typed);
    return items.map(({ text, description }) => [text, description]);
  }
  const skill = (name: string) => `---\nname: ${name}\ndescription: A skill\n---\nSteps`;

  it("of Claude Code include the user's and the project's, whatever their front matter", async () => {
    const root = folderWith({
      'work/.git/HEAD': '',
      'work/app/index.ts': '',
      'home/.claude/commands/zz-both.md': '# From the user\nMore',
      'work/.claude/commands/zz-both.md': 'From the project',
      'work/.claude/commands/db/zz.md': '\uFEFF---\r\ndescription: Note: not YAML\r\n---\r\nBody',
      'work/.claude/commands/zz-folded.md': '---\ndescription: >-\n  Two\n\n  lines\nmodel: x\n---\nBody',
      'work/.claude/commands/zz-quoted.md': '---\ndescription: "Quoted"\n---',
      'work/.claude/commands/zz space.md': 'It cannot be typed',
      'work/.claude/skills/folder/SKILL.md': skill('zz-skill'),
      'work/.claude/skills/zz-hidden/SKILL.md': '---\nuser-invocable: false\n---\nSteps',
    });
    execFileSync('mkfifo', [join(root, 'work/.claude/commands/zz-pipe.md')]);
    symlinkSync('.', join(root, 'home/.claude/commands/loop'));
    const found = await complete(claude, root, 'ZZ', 'work/app');
    expect(found.filter(([text]) => !text.includes('loop:'))).toEqual([
      ['/zz-both', 'From the user'],
      ['/zz-folded', 'Two lines'],
      ['/zz-quoted', 'Quoted'],
      ['/zz-skill', 'A skill'],
      ['/db:zz', 'Note: not YAML'],
    ]);
  });

  it('of Codex include skills, which are called with a dollar sign', async () => {
    const root = folderWith({
      'work/.agents/skills/a/SKILL.md': skill('zz-a'),
      'work/.codex/skills/b/SKILL.md': skill('zz-b'),
      'home/.agents/skills/c/SKILL.md': skill('zz-c'),
      'home/.codex/skills/.system/d/SKILL.md': skill('zz-d'),
    });
    expect((await complete(codex, root, 'zz')).map(([text]) => text)).toEqual(['$zz-a', '$zz-b', '$zz-c', '$zz-d']);
  });

  it('of Gemini CLI are renamed as it renames them', async () => {
    const root = folderWith({
      'home/.gemini/commands/zz.toml': "description = 'Mine'\nprompt = 'x'",
      'work/.gemini/commands/zz.toml': 'description = "Our \\"own\\""\nprompt = """\ndescription = "Not this"\n"""',
      'work/.gemini/commands/git/zz a+b.toml': 'prompt = "Commit"',
      'work/.gemini/commands/clear.toml': 'prompt = "Clear the cache"',
      'work/.gemini/skills/a/SKILL.md': skill('zz skill'),
    });
    expect(await complete(gemini, root, 'zz')).toEqual([
      ['/zz-skill', 'A skill'],
      ['/git:zz_a_b', 'Commit'],
      ['/user.zz', 'Mine'],
      ['/workspace.zz', 'Our "own"'],
    ]);
    expect((await complete(gemini, root, 'clear')).map(([text]) => text)).toEqual(['/clear', '/workspace.clear']);
  });

  it.each([claude, codex, gemini])('of $label are all taken as commands, with none added', async (engine) => {
    const found = await complete(engine, folderWith([]), '');
    expect(found.length).toBeGreaterThan(20);
    expect(found.filter(([text]) => !engine.isCommand(`${text} `))).toEqual([]);
  });
});
