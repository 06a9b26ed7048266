import { join } from 'node:path';
import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';

const SHOTS = process.env.FARHAND_TEST_SCREENSHOTS;
/** A theme changes only colours, so the second one needs only the rules about colour. */
const RULES = { light: {}, dark: { runOnly: ['color-contrast', 'link-in-text-block'] } };

/** Fails on a serious axe-core finding in either theme, and on a page that is wider than its window. */
export async function audit(page: Page, screen: string): Promise<void> {
  const { width } = page.viewportSize();
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  for (const [colorScheme, rules] of Object.entries(RULES)) {
    await page.emulateMedia({ colorScheme });
    const found = await page.evaluate(async (options) => {
      // Colours are judged once whatever fades in has done so.
      const fading = document.getAnimations().filter(({ effect }) => effect.getTiming().iterations !== Infinity);
      await Promise.allSettled(fading.map(({ finished }) => finished));
      const { violations } = await window.axe.run({ ...options, resultTypes: ['violations'] });
      return violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .flatMap(({ id, nodes }) => nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`));
    }, rules);
    expect.soft(found, `${screen}, ${colorScheme}, ${width} px`).toEqual([]);
    if (SHOTS) await page.screenshot({ path: join(SHOTS, `${screen}-${width}-${colorScheme}.png`) });
  }
  await page.emulateMedia({ colorScheme: 'light' });
  expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), screen).toBeLessThanOrEqual(width);
}

/** Audits the screen as a phone and a desk show it, and leaves it wide. */
export async function auditBothWidths(page: Page, screen: string): Promise<void> {
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    await audit(page, screen);
  }
}
