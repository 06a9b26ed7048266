import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Gh } from './gh.ts';

function emptyFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'farhand-gh-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

it("starts no request once its task's time is over", async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const folder = emptyFolder();
  const gh = new Gh('forge.example', folder, { PATH: folder });
  await expect(gh.text('user')).rejects.toThrow('is not installed');
  vi.advanceTimersByTime(40_000);
  await expect(gh.text('user')).rejects.toThrow('forge.example was too slow');
});

it('says why a gh that is installed did not start', async () => {
  const folder = emptyFolder();
  writeFileSync(join(folder, 'gh'), '', { mode: 0o644 });
  await expect(new Gh('forge.example', folder, { PATH: folder }).isSignedIn()).rejects.toThrow(/did not start.*EACCES/);
});
