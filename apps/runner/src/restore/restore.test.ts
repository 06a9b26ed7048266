import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchCheckout } from '../../test/checkout.ts';
import { capture } from '../checkpoints/capture.ts';
import { saveTurn } from '../checkpoints/turn-records.ts';
import { goalBeforeTurn, goalBetween, goalForTurn } from './goal.ts';
import { planGoal, presentPlan } from './plan.ts';
import { RestoreFolder } from './records.ts';
import { applyRestore } from './restore.ts';

const COMMIT = 'git add -A; git commit -qm Start';

async function checkout(script: string, subfolder?: string) {
  const made = await scratchCheckout(script, subfolder);
  return {
    ...made,
    async turn(edits: string | (() => Promise<unknown>), sessionId = 'own') {
      const startedAt = Date.now();
      const before = made.store.save(await capture(made.store));
      await (typeof edits === 'string' ? made.sh(edits) : edits());
      const after = made.store.save(await capture(made.store));
      const turn = { id: randomUUID(), sessionId, startedAt, endedAt: Date.now() - 1, before, after };
      saveTurn(made.store, turn);
      return turn;
    },
    undo: async (turn) => made.restore(await goalForTurn(made.store, turn, await capture(made.store))),
    undoSince: async (turn) => made.restore(await goalBeforeTurn(made.store, turn, await capture(made.store), ['own'])),
  };
}

const changedSince = (plan) => plan.steps.filter((step) => step.changedSince).map(({ name }) => name);

it('undoes one turn and keeps what came after, even in the same file', async () => {
  const { sh, turn, undo } = await checkout(`seq 20 > apart; seq 3 > clash; ${COMMIT}`);
  const first = await turn('perl -pi -e s/^2$/two/ apart clash; echo new > made');
  await turn('perl -pi -e s/^19$/nineteen/ apart; perl -pi -e s/two/TWO/ clash; echo later > other');
  const undone = await undo(first);
  expect(sh('ls; grep [a-z] apart; cat clash')).toBe('apart\nclash\nother\nnineteen\n1\n2\n3\n');
  expect(changedSince(undone)).toEqual(['clash']);
  await undone.reverse();
  expect(sh('grep -h [a-zA-Z] apart clash made')).toBe('two\nnineteen\nTWO\nnew\n');
});

it('names what people and other sessions changed, when all since a turn is undone', async () => {
  const { sh, turn, undoSince } = await checkout(`touch a b c d e; ${COMMIT}`);
  const first = await turn('echo 1 > a');
  sh('echo between > b');
  await turn('echo theirs > c', 'other');
  await turn('echo 2 > d');
  sh('echo after > e');
  const undone = await undoSince(first);
  expect([undone.steps.length, changedSince(undone)]).toEqual([5, ['b', 'c', 'e']]);
  expect(sh('git status --short')).toBe('');
});

it('gives back the very bytes and permissions, whatever git’s filters make of them', async () => {
  const filter = `git config filter.strip.clean 'grep -v output'; printf '*.nb filter=strip\n* text=auto\n' > .gitattributes`;
  const { sh, turn, undo } = await checkout(`${filter}; echo code > a.nb; echo 1 > key; ${COMMIT}`);
  // The disks of macOS refuse a name that is not UTF-8.
  const [accent, read] = process.platform === 'linux' ? ['\\351', '\xe9'] : ['e', 'e'];
  sh(`printf 'more\noutput\n' > a.nb; printf 'x\r\n' > dos; chmod 600 key; printf 1 > "$(printf 'caf${accent}')"`);
  const undone = await undo(await turn(`printf 'other\noutput 2\n' > a.nb; echo x > dos; echo 2 > key; rm caf*`));
  expect(sh('cat a.nb dos key; find key -perm 600; echo caf*')).toBe(`more\noutput\nx\r\n1\nkey\ncaf${read}\n`);
  await undone.reverse();
  expect(sh('cat a.nb dos')).toBe('other\noutput 2\nx\n');
});

it('checks a file out by the rules of its own time', async () => {
  const { sh, turn, undo } = await checkout(`echo one > a; ${COMMIT}`);
  await undo(await turn(`echo '* text eol=crlf' > .gitattributes; echo two > a`));
  expect(sh('ls -A; cat a')).toBe('.git\na\none\n');
});

it('puts back a file of LFS, and not its pointer', async (test) => {
  const { sh, turn, undo } = await checkout('');
  test.skip(sh('command -v git-lfs || true') === '', 'git-lfs is not installed');
  sh(`git lfs install --local; git lfs track '*.bin'; echo first > a.bin; ${COMMIT}`);
  const undone = await undo(await turn('echo second > a.bin'));
  expect(sh('cat a.bin; git status --short')).toBe('first\n');
  await undone.reverse();
  expect(sh('cat a.bin')).toBe('second\n');
});

it('leaves submodules, other checkouts and very large files alone, and says so', async () => {
  const inner = (name: string) => `git init -q ${name}; (cd ${name}; echo 1 > x; ${COMMIT})`;
  const { sh, turn, undo } = await checkout(`${inner('edited')}; ${inner('moved')}; echo 1 > a; ${COMMIT}`);
  const edits = `echo 2 > edited/x; (cd moved; echo 2 > x; ${COMMIT}); ${inner('new')}; dd if=/dev/null of=big bs=1048576 seek=65; echo 2 > a`;
  const undone = await undo(await turn(edits));
  expect(presentPlan(undone).leftAlone.sort()).toEqual(['big', 'edited', 'moved', 'new/']);
  expect(sh('cat a edited/x moved/x new/x; ls big')).toBe('1\n2\n2\n1\nbig\n');
});

it('keeps to a repo that is a subfolder, during a merge that conflicts outside it', async () => {
  const sides = `git switch -qc side; echo 2 > top; ${COMMIT}; git switch -q main; echo 3 > top; ${COMMIT}`;
  const start = `mkdir app; echo 1 | tee app/a top; ${COMMIT}; ${sides}; ! git merge side`;
  const { sh, turn, undo } = await checkout(start, 'app');
  await undo(await turn('echo 2 > app/a; touch app/b outside'));
  expect(sh('git status --short')).toBe('UU top\n?? outside\n');
});

it('changes nothing if a step fails', async () => {
  const { sh, store, folder } = await checkout(`echo 1 | tee a b c; ${COMMIT}`);
  const before = await capture(store);
  sh('echo 2 | tee a b c new');
  const now = await capture(store);
  const restore = new RestoreFolder(store.path, randomUUID());
  const plan = await planGoal(store, await goalBetween(store, before, now, now), restore);
  plan.steps[2].to.hash = 'lost';
  await expect(applyRestore(restore, { ...plan, id: 'x', folder, target: {}, at: 0 })).rejects.toThrow('ENOENT');
  expect(sh('cat a b c new; ls -A')).toBe('2\n2\n2\n2\n.git\na\nb\nc\nnew\n');
  expect(restore.read()).toBeUndefined();
});

it('never writes through a link', async () => {
  const { sh, turn, undo, folder } = await checkout(
    `mkdir d ../outside; echo 1 > d/x; echo theirs > ../outside/x; ${COMMIT}`,
  );
  await undo(await turn('rm -r d; ln -s ../outside d'));
  expect([sh('git status --short'), readFileSync(join(folder, '../outside/x'), 'utf8')]).toEqual(['', 'theirs\n']);
});

it('marks what another agent changed during the turn', async () => {
  const { sh, turn, undo } = await checkout('');
  const undone = await undo(await turn(() => turn('touch theirs', 'other').then(() => sh('touch mine'))));
  expect([changedSince(undone), undone.warnings]).toEqual([['theirs'], [expect.stringContaining('Another agent')]]);
});

const PARTED = `touch a; ${COMMIT}; touch theirs; GIT_COMMITTER_DATE=2020-01-01T00:00 sh -c '${COMMIT}'; git switch -qc work HEAD~; touch b; ${COMMIT}`;

it.each(['git merge -q main', 'git rebase -q main'])(
  'warns that `%s` brought in the work of others',
  async (command) => {
    const { turn, undo } = await checkout(PARTED);
    const undone = await undo(await turn(`${command}; touch mine; ${COMMIT}`));
    expect([changedSince(undone), undone.warnings]).toEqual([['theirs'], [expect.stringContaining('came in with')]]);
  },
);

it('warns of a merge that the turn left unfinished, and that was committed after it', async () => {
  const { sh, turn, undo } = await checkout(PARTED);
  const began = await turn('git merge -q --no-commit main; touch mine');
  sh('git commit -q --no-edit');
  const undone = await undo(began);
  expect([changedSince(undone), undone.warnings]).toEqual([['theirs'], [expect.stringContaining('came in with')]]);
});

it('does not undo the files of a merge that is still under way, but does undo a turn within it', async () => {
  const { sh, turn, undo, undoSince } = await checkout(PARTED);
  const began = await turn('git merge -q --no-commit main');
  await undo(await turn('echo wrong > theirs'));
  for (const attempt of [undo, undoSince]) await expect(attempt(began)).rejects.toThrow('git merge --abort');
  expect(sh('git status --short')).toBe('A  theirs\n');
});

it('says what stays staged', async () => {
  const { turn, undo } = await checkout(`touch a; ${COMMIT}`);
  expect((await undo(await turn('echo x > key; git add key'))).warnings).toEqual([
    expect.stringContaining('staged of key'),
  ]);
});

it.each(['true', 'input'])('gives a file its own line endings back, with autocrlf %s', async (setting) => {
  const files = `printf 'a\\nb\\n' > unix; printf 'a\\r\\nb\\r\\n' > dos; touch -t 202001010000 unix dos`;
  const { sh, turn, undo } = await checkout(`git config core.autocrlf ${setting}; ${files}; ${COMMIT}`);
  await undo(await turn('echo c | tee unix dos'));
  expect(sh('cat unix dos')).toBe('a\nb\na\r\nb\r\n');
});
