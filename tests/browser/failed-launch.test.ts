import { Failure } from '@farhand/protocol';
import { expect, it, onTestFinished } from 'vitest';
import { SUPPORTS_ALL } from '../../apps/runner/src/engines/supports.ts';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { startTenant } from '../support/tenant.ts';
import { TwoAgents } from '../support/two-agents.ts';
import { audit } from './audit.ts';
import { describeInChromium, expectText, signIn } from './browser.ts';

const AGENTS = ['Claude Code', 'Codex', 'Gemini CLI', 'OpenCode', 'Goose', 'Kimi CLI', 'Qwen Code', 'Cursor'];
const nameOf = (label) => label.split(' ')[0].toLowerCase();

class ManyAgents extends TwoAgents {
  /** The repo's default is the shell. */
  install(labels) {
    const engines = [...AGENTS, 'Shell'].map((label) => ({
      name: nameOf(label),
      label,
      agent: label !== 'Shell',
      installed: label === 'Shell' || labels.includes(label),
      supports: SUPPORTS_ALL,
    }));
    const repos = [{ path: '/scripted', name: 'scripted', engine: 'shell', choices: {} }];
    return this.link.peer.request('inventory', { repos, engines });
  }
}

describeInChromium('New session on a phone', (openPage) => {
  it('shows why a launch failed, gives its prompt back to the same agent, and asks for an agent only with none', async () => {
    const [tenant, page] = await Promise.all([
      startTenant({ repos: [] }),
      openPage({ viewport: { width: 390, height: 700 } }),
    ]);
    await tenant.stopRunner();
    const runner = new ManyAgents(readPairing(tenant.machine.home));
    onTestFinished(async () => {
      runner.cut();
      await page.context().close();
      await tenant.close();
    });
    await runner.connect();
    await runner.install([]);
    await signIn(page, tenant);
    const dialog = page.getByRole('dialog');
    const button = (name) => page.getByRole('button', { name, exact: true });
    const prompt = dialog.getByLabel('First prompt (optional)');

    await page.goto(`${tenant.url}/sessions`);
    await button('New session').first().click();
    await expectText(dialog).toMatch(/Install an agent, such as Claude Code, on \S+ to use it here/);
    await audit(page, 'start-no-agent');
    const run = await tenant.api.tool('start_work', { repo: 'scripted', objective: 'Go' });
    expect(run.text).toMatch(/ Install one, such as Claude Code, on \S+$/);

    await runner.install(AGENTS.slice(0, -1));
    await dialog.getByText('Goose').click();
    expect(await dialog.innerText()).not.toContain('Install');
    await prompt.fill('Fix the cart');
    runner.launchObstacles.push(() => Promise.reject(new Failure('launch_failed', 'Goose is not signed in.')));
    await button('Start Goose').click();
    await expectText(dialog.getByRole('alert')).toBe('Goose is not signed in.');
    const isInSight = await dialog.getByRole('alert').evaluate((alert) => {
      const { left, width, top, bottom } = alert.getBoundingClientRect();
      return [top + 2, bottom - 2].every((y) => alert.contains(document.elementFromPoint(left + width / 2, y)));
    });
    expect(isInSight).toBe(true);
    await audit(page, 'start-failed');
    await prompt.clear();

    const [failed] = await tenant.api.list('GET /v1/sessions');
    await page.goto(`${tenant.url}/sessions/${failed.id}#timeline`);
    await button('Edit and send again').click();
    await button('Start Goose').waitFor();
    expect(await prompt.inputValue()).toBe('Fix the cart');
    await audit(page, 'start-again');

    // Another agent takes the prompt once that one is gone.
    await runner.install(['Codex']);
    await button('Start Codex').waitFor();
  });
});
