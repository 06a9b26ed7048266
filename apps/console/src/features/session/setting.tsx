import { type ReactNode, useState } from 'react';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { mayChange, SettingButton, type SettingProps, wordsFor } from './setting-button.tsx';

const SettingMenu = lazyComponent(() => import('./setting-menu.tsx').then(({ SettingMenu }) => SettingMenu));

/** The model or the mode. Its menu's code is fetched at the first click. */
export function Setting(props: SettingProps): ReactNode {
  const [wanted, setWanted] = useState(false);
  const { session, kind } = props;
  const name = session[kind];
  const plain = mayChange(props) ? (
    <SettingButton {...props} onClick={() => setWanted(true)} />
  ) : (
    name && (
      <span className="clip" title={`The ${kind} is ${name}`}>
        {wordsFor(kind, name)}
      </span>
    )
  );
  return wanted ? <SettingMenu {...props} plain={plain} fallback={plain} /> : plain;
}
