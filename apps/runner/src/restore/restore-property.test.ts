import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scratchCheckout } from '../../test/checkout.ts';
import { capture } from '../checkpoints/capture.ts';
import { goalBetween } from './goal.ts';

const name = fc.constantFrom('a', 'a/x', 'b.log', 'd', 'd/e', 'd/f.log', 'd/g/h', 'out/o', 'sp "é"\n*', '-n');
const rules = fc.subarray(['*.log', 'out/', 'd/', '/a', '!d/f.log', 'e']);
const edit = fc.oneof(
  { weight: 4, arbitrary: fc.record({ write: name, text: fc.constantFrom('', 'one\n', 'two\r\n', '\0\x01') }) },
  fc.record({ remove: name }),
  fc.record({ rename: name, to: name }),
  fc.record({ chmod: name, mode: fc.constantFrom(0o644, 0o755) }),
  fc.record({ link: name, target: fc.constantFrom('d', 'nowhere', '..') }),
  { weight: 2, arbitrary: fc.record({ ignoreIn: fc.constantFrom('.gitignore', 'd/.gitignore'), rules }) },
);
const edits = (minLength: number) => fc.array(edit, { minLength, maxLength: 8 });

/** Every file and link, with its mode and content. */
function filesIn(folder: string, below = ''): Record<string, string> {
  const entries = readdirSync(join(folder, below)).filter((entry) => entry !== '.git');
  const found = entries.map((entry) => {
    const [path, stats] = [join(below, entry), lstatSync(join(folder, below, entry))];
    if (stats.isDirectory()) return filesIn(folder, path);
    const full = join(folder, path);
    return { [path]: stats.isFile() ? `${stats.mode} ${readFileSync(full, 'latin1')}` : `-> ${readlinkSync(full)}` };
  });
  return Object.assign({}, ...found);
}

function makeEdit(folder: string, change): void {
  const files = filesIn(folder);
  /** Takes away whatever stands where this is to go. */
  function clear(path: string): string {
    for (const other of Object.keys(files)) if (path.startsWith(`${other}/`)) rmSync(join(folder, other));
    rmSync(join(folder, path), { recursive: true, force: true });
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    return join(folder, path);
  }
  const isNested = (a: string, b: string) => `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);
  const exists = (path: string) => Object.keys(files).some((other) => `${other}/`.startsWith(`${path}/`));
  if (change.write) writeFileSync(clear(change.write), change.text);
  if (change.ignoreIn) writeFileSync(clear(change.ignoreIn), change.rules.join('\n'));
  if (change.link) symlinkSync(change.target, clear(change.link));
  if (change.remove && exists(change.remove)) rmSync(join(folder, change.remove), { recursive: true });
  if (change.chmod && /^\d/.test(files[change.chmod] ?? '')) chmodSync(join(folder, change.chmod), change.mode);
  if (change.rename && exists(change.rename) && !isNested(change.rename, change.to))
    renameSync(join(folder, change.rename), clear(change.to));
}

it('a restore gives the earlier tree, its undo the later one, and ignored files, index and refs never change', async () => {
  const { folder, sh, store, restore } = await scratchCheckout('git commit -q --allow-empty -m Empty; git tag empty');
  const listed = (flags: string) =>
    Buffer.from(sh(`git ls-files -z ${flags}`), 'latin1')
      .toString()
      .split('\0');
  function look() {
    const all = filesIn(folder);
    const seen = listed('--cached --others --exclude-standard');
    const only = (isSeen: boolean) => Object.entries(all).filter(([path]) => seen.includes(path) === isSeen);
    return { all, tree: Object.fromEntries(only(true)), ignored: Object.fromEntries(only(false)) };
  }
  const repository = () => sh('find .git -type f -exec cksum {} + | sort');
  const outcomes = { restored: 0, refused: 0 };

  const property = fc.asyncProperty(edits(3), edits(0), edits(1), async (committed, uncommitted, turn) => {
    sh('git reset -q --hard empty; git clean -qfdx');
    for (const change of committed) makeEdit(folder, change);
    sh('git add -A; git commit -q --allow-empty -m Start');
    for (const change of uncommitted) makeEdit(folder, change);
    const [earlier, untouched, first] = [look(), repository(), await capture(store)];
    for (const change of turn) makeEdit(folder, change);
    const [later, second] = [look(), await capture(store)];

    const restored = await restore(await goalBetween(store, first, second, second)).catch((error) => error);
    if (restored instanceof Error) {
      // Only an ignored file may stand in the way, since it may not be deleted.
      const blocker = /^Nothing was changed\. (.+?)(,| and \d| is in the way)/s.exec(restored.message)?.[1];
      expect(Object.keys({ ...earlier.ignored, ...later.ignored }), restored.message).toContain(blocker);
      expect(filesIn(folder)).toEqual(later.all);
      outcomes.refused++;
      return;
    }
    // What either checkpoint ignored stays as it lay, unless the earlier one holds it.
    const isInIgnoredFolder = (path: string) =>
      first.ignored.some((each) => each.endsWith('/') && path.startsWith(each));
    const stays = ([path]: string[]) => path in earlier.ignored || path in later.ignored || isInIgnoredFolder(path);
    const kept = Object.entries(later.all).filter(stays);
    expect(filesIn(folder)).toEqual({ ...Object.fromEntries(kept), ...earlier.tree });
    await restored.reverse();
    expect(filesIn(folder)).toEqual(later.all);
    expect(repository()).toBe(untouched);
    outcomes.restored++;
  });
  await fc.assert(property, { seed: 16, numRuns: Number(process.env.FARHAND_TEST_RUNS ?? 60) });
  expect(outcomes.restored).toBeGreaterThan(10 * outcomes.refused);
}, 600_000);
