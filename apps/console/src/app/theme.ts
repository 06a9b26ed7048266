import { readSaved, save } from '../lib/storage.ts';

export type Theme = 'system' | 'light' | 'dark';

export function savedTheme(): Theme {
  return readSaved<Theme>('localStorage', 'theme', 'system');
}

export function applyTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  save('localStorage', 'theme', theme === 'system' ? null : theme);
}
