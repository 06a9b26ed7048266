import './unread-mark.css';
import type { ReactNode } from 'react';

/** It follows a session's name, and makes that bold. */
export function UnreadMark(): ReactNode {
  return <span className="unread-mark" role="img" aria-label="Unread" title="Unread" />;
}
