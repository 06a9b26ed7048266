import type { Session } from '@farhand/protocol';
import { ChevronDown } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { abilitiesOf } from '../../shared/sessions/abilities.ts';
import { modeWords } from '../../shared/sessions/mode-words.ts';
import { Button } from '../../ui/button.tsx';

export type SettingProps = { session: Session; kind: 'model' | 'mode' };

export const wordsFor = (kind: SettingProps['kind'], name: string): string =>
  kind === 'mode' ? modeWords(name) : name;

export function mayChange({ session, kind }: SettingProps): boolean {
  const { supports, choices, state, connectivity } = session;
  const isOffered = supports[kind === 'model' ? 'changeModel' : 'changeMode'] && choices[`${kind}s`].length > 0;
  return isOffered && abilitiesOf(session).mayMessage && state === 'live' && connectivity === 'online';
}

/** It always shows what the session reports, and never what was asked for. */
export function SettingButton({ session, kind, ...rest }: SettingProps & ComponentProps<'button'>): ReactNode {
  const name = session[kind];
  const words = name ? wordsFor(kind, name) : `Default ${kind}`;
  return (
    <Button look="quiet" aria-haspopup="menu" aria-label={`Change ${kind}: ${words}`} title={name ?? words} {...rest}>
      <span className="clip">{words}</span>
      <ChevronDown />
    </Button>
  );
}
